//! Collects a run's figures and failures, and shows its progress. Each figure is saved as soon as it is measured, and
//! a failure does not stop the run, so that one bad case does not waste a long run.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::figure::{Figure, Implementation, METHOD};

pub(crate) struct Journal {
    pub(crate) figures: Vec<Figure>,
    pub(crate) progress: ProgressBar,
    /// The version of each peer that has started, which is saved with its figures.
    pub(crate) versions: BTreeMap<Implementation, String>,
    failures: Vec<String>,
    json: Option<File>,
}

/// What identifies a figure: the case, the size, the implementation and the tuning.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) case: &'a str,
    pub(crate) log2_n: u32,
    pub(crate) implementation: Implementation,
    pub(crate) tuning: Option<&'a str>,
}

impl Journal {
    pub(crate) fn new(json: Option<&Path>) -> Result<Self> {
        let create = |path: &Path| {
            File::create(path).with_context(|| format!("cannot write {}", path.display()))
        };
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
        let progress = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        let json = json.map(create).transpose()?;
        Ok(Self {
            figures: Vec::new(),
            progress,
            versions: BTreeMap::new(),
            failures: Vec::new(),
            json,
        })
    }

    /// Calls `measure`, which gives microseconds and bytes of scratch, and records either the figure or the failure.
    /// Returns the microseconds if it succeeded.
    pub(crate) fn measure(
        &mut self,
        Entry { case, log2_n, implementation, tuning }: Entry<'_>,
        measure: impl FnOnce() -> Result<(f64, Option<u64>)>,
    ) -> Option<f64> {
        let label = format!("{case} 2^{log2_n} {implementation} {}", tuning.unwrap_or_default());
        let label = label.trim_end();
        self.progress.set_message(label.to_owned());
        let us = self.attempt(label, measure).map(|(us, scratch_bytes)| {
            let (case, tuning) = (case.to_owned(), tuning.map(str::to_owned));
            let us = (us * 100.0).round() / 100.0;
            let (version, method) = (self.versions.get(&implementation).cloned(), METHOD);
            self.keep(Figure {
                case,
                log2_n,
                implementation,
                us,
                scratch_bytes,
                tuning,
                version,
                method,
            });
            if self.progress.is_hidden() {
                eprintln!("[{:5.1} s] {label}: {us} µs", self.progress.elapsed().as_secs_f64());
            }
            us
        });
        self.progress.inc(1);
        us
    }

    fn keep(&mut self, figure: Figure) {
        if let Some(mut file) = self.json.take() {
            let write = || Ok(writeln!(file, "{}", serde_json::to_string(&figure)?)?);
            self.json = self.attempt("--json", write).map(|()| file);
        }
        self.figures.push(figure);
    }

    /// Runs `work`, and returns its value if it succeeds. An error is recorded under the label `what`, and fails the
    /// run only at the end. So is a panic, which is how wgpu reports its errors.
    pub(crate) fn attempt<T>(&mut self, what: &str, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(work));
        let result = result.unwrap_or_else(|_| Err(anyhow!("panicked, as shown above")));
        result.inspect_err(|error| self.fail(format!("{what}: {error:#}"))).ok()
    }

    pub(crate) fn fail(&mut self, failure: String) {
        self.say(format_args!("FAILED {failure}"));
        self.failures.push(failure);
    }

    /// Prints `note` without disturbing the progress bar.
    pub(crate) fn say(&self, note: impl Display) {
        self.progress.suspend(|| eprintln!("{note}"));
    }

    /// Ends the run. Fails if anything in it failed, or if it measured nothing.
    pub(crate) fn finish(self) -> Result<()> {
        let failures = &self.failures;
        ensure!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
        ensure!(!self.figures.is_empty(), "these options leave nothing to measure");
        Ok(())
    }
}
