//! `cargo xtask cases`.

use anyhow::Result;

use crate::cargo::{Forwarded, Program};
use crate::tools::adapter;

/// Run files of conformance cases through the public API, on both paths
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    adapter::run(Program::new("upsweep-cases"), &args.forwarded.arguments)
}
