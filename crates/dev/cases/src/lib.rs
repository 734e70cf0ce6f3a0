//! Runs conformance cases through the public API, with guard words around every operand.
//!
//! A conformance case is an operation's inputs with its expected results. A file has one case on each line, as a JSON
//! object. The field `op` names a variant of `Case` in snake case, and the struct in that variant documents the other
//! fields. The project's own files are in `data/`. `js/tests/cases.js` runs the same files through the npm package.

mod element;
mod histogram;
mod onnx;
mod operand;
mod reduce;
mod scan;
mod scatter_nd;
mod search;
mod select;
mod sort;
mod spatial;
mod table;

use std::io::Write;
use std::panic::resume_unwind;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use upsweep_kernels::internal::tested;
use upsweep_scan::Path;
use upsweep_testkit::Gpu;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Case {
    Sort(sort::Case),
    Scan(scan::Case),
    ScatterNd(scatter_nd::Case),
    Onnx(onnx::Case),
    ReduceSegments(reduce::Case),
    ReduceByKey(reduce::Case),
    Select(select::Case),
    Expand(reduce::Expansion),
    Group(table::Group),
    Join(table::Join),
    SortColumns(table::Sort),
    Histogram(histogram::Case),
    Search(search::Search),
    Merge(search::Merge),
    Spatial(spatial::Case),
}

/// Runs cases on each path, writes a line to its report for each failure, and counts the results.
pub struct Runner<W> {
    gpus: Vec<Gpu>,
    report: W,
    passed: usize,
    failed: usize,
}

/// Decodes the bytes of a case file, drops any byte order mark, and normalises the line endings.
///
/// # Errors
/// Fails if the file is not UTF-8, or has no cases.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        bail!("it is UTF-16: save it as UTF-8");
    }
    let text = String::from_utf8(bytes).context("it is not UTF-8")?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    ensure!(!text.trim().is_empty(), "it has no cases");
    Ok(text)
}

impl<W: Write> Runner<W> {
    /// Opens a device with default limits for the portable path, and another for the tuned path if the adapter can
    /// take it.
    ///
    /// # Errors
    /// Fails if there is no adapter, or if `report` cannot be written.
    pub fn new(mut report: W) -> Result<Self> {
        let best = pollster::block_on(Gpu::request(Path::Tuned, |_| {}))?.with(tested);
        let (name, mut gpus) =
            (best.device.adapter_info().name, vec![upsweep_testkit::portable().clone()]);
        let has_tuned_path = best.context.path() == Path::Tuned;
        gpus.extend(has_tuned_path.then_some(best));
        let paths = if has_tuned_path { "portable and tuned paths" } else { "portable path only" };
        writeln!(report, "{name}: {paths}")?;
        Ok(Self { gpus, report, passed: 0, failed: 0 })
    }

    /// Runs every line of `text`, and reports each failure under the name `file`. A malformed line counts as a
    /// failure.
    ///
    /// # Errors
    /// Fails only if the report cannot be written.
    pub fn run(&mut self, file: &str, text: &str) -> Result<()> {
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match self.run_line(line) {
                Ok(()) => self.passed += 1,
                Err(error) => {
                    self.failed += 1;
                    writeln!(self.report, "FAILED {file}:{number}: {error:#}")?;
                }
            }
        }
        Ok(())
    }

    fn run_line(&self, line: &str) -> Result<()> {
        let object: Value = serde_json::from_str(line).context("not one JSON object")?;
        let name = object["name"].as_str().unwrap_or("unnamed").to_owned();
        let case = Case::deserialize(object).with_context(|| name.clone())?;
        let run = |gpu| {
            let result = match &case {
                Case::Sort(case) => case.run(gpu),
                Case::Scan(case) => case.run(gpu),
                Case::ScatterNd(case) => case.run(gpu),
                Case::Onnx(case) => case.run(gpu),
                Case::ReduceSegments(case) | Case::ReduceByKey(case) => case.run(gpu),
                Case::Select(case) => case.run(gpu),
                Case::Expand(case) => case.run(gpu),
                Case::Group(case) => case.run(gpu),
                Case::Join(case) => case.run(gpu),
                Case::SortColumns(case) => case.run(gpu),
                Case::Histogram(case) => case.run(gpu),
                Case::Search(case) => case.run(gpu),
                Case::Merge(case) => case.run(gpu),
                Case::Spatial(case) => case.run(gpu),
            };
            result.with_context(|| format!("{name}: {gpu}"))
        };
        // Run the paths in parallel, because most of the time goes to compiling kernels.
        std::thread::scope(|scope| {
            let paths: Vec<_> = self.gpus.iter().map(|gpu| scope.spawn(|| run(gpu))).collect();
            paths
                .into_iter()
                .try_for_each(|path| path.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    /// Reports the totals, and returns whether every case passed. No case needs a feature that a device may lack, so
    /// none is ever skipped.
    ///
    /// # Errors
    /// Fails if the report cannot be written.
    pub fn finish(mut self) -> Result<bool> {
        writeln!(self.report, "{} passed, {} failed, 0 skipped", self.passed, self.failed)?;
        Ok(self.failed == 0)
    }
}
