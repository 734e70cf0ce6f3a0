//! Facts about the workspace: its version, its published crates and its files of conformance cases.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::cargo::{cargo, root};
use crate::process::Run;

/// The version of every crate.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The oldest version of Rust that builds the crates.
pub(crate) const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");

/// Returns the names of the crates that are published.
pub(crate) fn published() -> Result<Vec<String>> {
    let metadata: Value =
        serde_json::from_str(&cargo("metadata --no-deps --format-version 1").read()?)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?.iter();
    let packages = packages.filter(|package| package["publish"].is_null());
    Ok(packages.filter_map(|package| package["name"].as_str().map(str::to_owned)).collect())
}

/// Returns the files of conformance cases: the project's own, and then those in the variable `UPSWEEP_CASES`, which
/// is a list of paths in the same form as `PATH`.
pub(crate) fn case_files() -> Result<Vec<PathBuf>> {
    let mut files = files_in(&root().join("crates/dev/cases/data"))?;
    files.retain(|file| file.extension().is_some_and(|it| it == "jsonl"));
    files.sort();
    let further = env::var_os("UPSWEEP_CASES").unwrap_or_default();
    for file in env::split_paths(&further).filter(|file| !file.as_os_str().is_empty()) {
        ensure!(file.is_file(), "UPSWEEP_CASES names `{}`, which is not a file", file.display());
        files.push(file);
    }
    Ok(files)
}

/// Returns the files that are directly in `folder`.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| entry.map(|it| it.path()));
    Ok(paths.collect::<Result<Vec<_>, _>>()?.into_iter().filter(|path| path.is_file()).collect())
}
