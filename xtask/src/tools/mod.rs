//! Finds or fetches the programs and drivers that the commands need.
//!
//! A tool that is already installed is used as it is. Most others are downloaded without root into the user's
//! [`cache`], and the rest are system packages, which are installed only as root or with the user's consent.
//! `docs/testing.md` lists the tools.

pub(crate) mod adapter;
pub(crate) mod browser;
pub(crate) mod cache;
pub(crate) mod chromium;
pub(crate) mod firefox;
pub(crate) mod npm;
pub(crate) mod packages;
pub(crate) mod rust;
pub(crate) mod webkit;
pub(crate) mod windows;
pub(crate) mod wine;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::cargo::{root, target};
use crate::process::Run;

/// Creates and returns the folder `target/generated/NAME`. Such folders hold what is quick to make and is made again
/// on every use, such as drivers' manifests and the programs in `xtask/c`. Unlike the [`cache`], they belong to one
/// checkout.
pub(crate) fn generated(name: &str) -> Result<PathBuf> {
    let folder = target().join("generated").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Writes `file` by renaming a finished copy over it, because a step of CI that runs at the same time may be reading
/// it.
pub(crate) fn write_atomically(file: &Path, contents: &str) -> Result<()> {
    let copy = NamedTempFile::new_in(file.with_file_name(""))?;
    fs::write(&copy, contents)?;
    copy.persist(file)?;
    Ok(())
}

/// Compiles `xtask/c/SOURCE` to `output`. `flags` is split at spaces.
pub(crate) fn compile_c(
    mut compiler: Command,
    source: &str,
    output: &Path,
    flags: &str,
) -> Result<()> {
    compiler.args(["-O1", "-Wall", "-Werror", "-o"]).arg(output);
    compiler.arg(root().join("xtask/c").join(source)).args(flags.split_whitespace()).run()
}
