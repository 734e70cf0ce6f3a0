//! `cargo xtask test`.

use anyhow::Result;

use crate::cargo::{Program, cargo};
use crate::process::Run;
use crate::tools::adapter;

/// Run every test, on both paths
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose names contain one of these
    filters: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let environment = adapter::ensure(Program::new("adapter"))?;
    cargo("test --workspace --no-fail-fast --").args(args.filters).envs(environment).run()
}
