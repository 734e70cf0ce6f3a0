//! The benchmark's command line, and the selection of cases by it.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Parser, value_parser};
use upsweep_registry::Case;
use wildmatch::WildMatch;

use crate::figure::Implementation;
use crate::tuning_spec::TuningSpec;

/// Times Upsweep beside its peers, checks every timed result, and prints Markdown tables.
#[derive(Parser)]
#[command(name = "upsweep-bench")]
pub(crate) struct Options {
    /// Run only these cases; `*` matches anything
    #[arg(long = "case", value_name = "NAME,..", value_delimiter = ',')]
    pub(crate) cases: Vec<String>,
    /// Run on 2^LOG2 elements instead of each case's own sizes
    #[arg(long = "size", value_name = "LOG2,..", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u32).range(2..=30))]
    pub(crate) sizes: Vec<u32>,
    /// Run only these implementations
    #[arg(long = "impl", value_name = "NAME,..", value_delimiter = ',')]
    pub(crate) implementations: Vec<Implementation>,
    /// Also sort the depths of the Gaussian splats in this file
    #[arg(long, value_name = "FILE.splat")]
    pub(crate) splat: Option<PathBuf>,
    /// Also sort the Morton codes of this mesh's vertices, and build and query a BVH over its triangles
    #[arg(long, value_name = "FILE.obj")]
    pub(crate) mesh: Option<PathBuf>,
    /// Save each figure in FILE as a line of JSON, as soon as it is measured
    #[arg(long, value_name = "FILE")]
    pub(crate) json: Option<PathBuf>,
    /// Plot throughput against size in FILE
    #[arg(long, value_name = "FILE")]
    pub(crate) svg: Option<PathBuf>,
    /// Measure nothing: report the figures that `--json` saved
    #[arg(long, value_name = "FILE", conflicts_with_all = ["json", "tune", "tunings"])]
    pub(crate) from: Option<PathBuf>,
    /// Take the figures that this run lacks, such as the peers', from a run that `--json` saved
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,
    /// Also run Upsweep with these changes to its tuning, such as `scan=256x33,polls=64`; may be repeated
    #[arg(long = "tuning", value_name = "SPEC")]
    pub(crate) tunings: Vec<TuningSpec>,
    /// Try many tile shapes, and print the tunings with the fastest ones
    #[arg(long, conflicts_with_all = ["svg", "baseline", "tunings"])]
    pub(crate) tune: bool,
    /// Time every operation on many shapes of 2^24 words, and print the slowest; `--case` picks operations, and prints
    /// all their shapes
    #[arg(long, conflicts_with_all = ["tune", "from", "svg", "baseline", "splat", "mesh", "list"])]
    pub(crate) sweep: bool,
    /// List the cases with their sizes and peers
    #[arg(long)]
    pub(crate) list: bool,
    /// Time one cold start. The benchmark passes this to a child process of its own.
    #[arg(long, hide = true, requires_all = ["cases", "sizes", "implementations"])]
    pub(crate) first_run: bool,
}

impl Options {
    /// Returns those of `cases` that `--case` selects. Fails if one of its patterns matches nothing.
    pub(crate) fn select(&self, mut cases: Vec<Case>) -> Result<Vec<Case>> {
        let selects = |pattern: &String, case: &Case| {
            *pattern == case.name || !case.on_request && WildMatch::new(pattern).matches(&case.name)
        };
        let matches_nothing = |pattern: &&String| !cases.iter().any(|case| selects(pattern, case));
        if let Some(pattern) = self.cases.iter().find(matches_nothing) {
            bail!("no case matches `{pattern}`: `--list` shows them");
        }
        cases.retain(|case| match &self.cases[..] {
            [] => !case.on_request,
            patterns => patterns.iter().any(|pattern| selects(pattern, case)),
        });
        Ok(cases)
    }

    /// Returns whether `--impl` allows `implementation`.
    pub(crate) fn wants(&self, implementation: Implementation) -> bool {
        self.implementations.is_empty() || self.implementations.contains(&implementation)
    }
}
