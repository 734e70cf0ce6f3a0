//! `cargo xtask validate-shaders`.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{Forwarded, Program};
use crate::process::Run;

/// Check every shader variant with naga, and with Tint where installed; needs no GPU
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    forwarded: Forwarded,
}

pub(crate) fn run(args: Args) -> Result<()> {
    Command::new(Program::new("validate-shaders").build()?).args(args.forwarded.arguments).run()
}
