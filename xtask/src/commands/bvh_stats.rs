//! `cargo xtask bvh-stats`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};

/// Report the quality and the faults of a tree in a file
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    Program::new("bvh-stats").run_on_gpu(&args.forwarded.arguments)
}
