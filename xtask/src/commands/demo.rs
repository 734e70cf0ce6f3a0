//! `cargo xtask demo`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};

/// Thin a point cloud on the GPU: sort, scan and scatter in one submit
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    Program::new("demo").run_on_gpu(&args.forwarded.arguments)
}
