//! Finds or fetches what the commands need. Downloads go under `target/tools`.

pub(crate) mod adapter;
pub(crate) mod browser;
pub(crate) mod chromium;
pub(crate) mod firefox;
pub(crate) mod npm;
pub(crate) mod packages;
pub(crate) mod rust;
pub(crate) mod windows;
pub(crate) mod wine;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::root;
use crate::process::Run;

/// The folder of one fetched tool.
pub(crate) fn folder(tool: &str) -> PathBuf {
    crate::cargo::target().join("tools").join(tool)
}

/// Has `compiler` make `output` of the file `source` in `xtask/c`.
pub(crate) fn compile_c(
    mut compiler: Command,
    source: &str,
    output: &Path,
    flags: &str,
) -> Result<()> {
    compiler.args(["-O1", "-Wall", "-Werror", "-o"]).arg(output);
    compiler.arg(root().join("xtask/c").join(source)).args(flags.split_whitespace()).run()
}
