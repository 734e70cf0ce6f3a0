//! `cargo xtask cases`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};

/// Run files of conformance cases through the public API, on both paths
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    Program::new("upsweep-cases").run_on_gpu(&args.forwarded.arguments)
}
