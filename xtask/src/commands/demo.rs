//! `cargo xtask demo`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};
use crate::tools::adapter;

/// Thin a point cloud on the GPU: sort, scan and scatter in one submit
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    adapter::run(Program::new("demo"), &args.forwarded.arguments)
}
