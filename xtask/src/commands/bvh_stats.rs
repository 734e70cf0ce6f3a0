//! `cargo xtask bvh-stats`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};
use crate::tools::adapter;

/// Report the quality and the faults of a tree in a file
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    adapter::run(Program::new("bvh-stats"), &args.forwarded.arguments)
}
