//! Finds or fetches what the commands need. Downloads go under `target/tools`.

pub(crate) mod adapter;
pub(crate) mod browser;
pub(crate) mod chromium;
pub(crate) mod firefox;
pub(crate) mod npm;
pub(crate) mod packages;
pub(crate) mod rust;
pub(crate) mod webkit;
pub(crate) mod windows;
pub(crate) mod wine;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::cargo::root;
use crate::process::Run;

/// The folder of one fetched tool.
pub(crate) fn folder(tool: &str) -> PathBuf {
    crate::cargo::target().join("tools").join(tool)
}

/// The folder outside the checkout for what takes long to build, which is made if need be.
fn user_cache() -> Result<PathBuf> {
    let given = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let caches = given.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = caches.context("there is no home folder")?.join("upsweep");
    fs::create_dir_all(&folder)?;
    Ok(folder)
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
