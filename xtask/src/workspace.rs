//! What the workspace holds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo::{cargo, root};
use crate::process::Run;

/// The version of every crate.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The oldest Rust that builds them.
pub(crate) const RUST_VERSION: &str = env!("CARGO_PKG_RUST_VERSION");

/// The names of the crates that are published.
pub(crate) fn published() -> Result<Vec<String>> {
    let metadata: Value =
        serde_json::from_str(&cargo("metadata --no-deps --format-version 1").read()?)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?.iter();
    let packages = packages.filter(|package| package["publish"].is_null());
    Ok(packages.filter_map(|package| package["name"].as_str().map(str::to_owned)).collect())
}

/// The project's own conformance cases, and those with others' values, which are kept beside the checkout if
/// at all.
pub(crate) fn case_files() -> Result<Vec<PathBuf>> {
    let mut files = files_in(&root().join("crates/dev/cases/data"))?;
    files.retain(|file| file.extension().is_some_and(|it| it == "jsonl"));
    files.sort();
    let published = ["scatter-nd-published", "new/onnx-published"]
        .map(|it| root().join(format!("../shared/cases/{it}.jsonl")));
    files.extend(published.into_iter().filter(|file| file.exists()));
    Ok(files)
}

/// Those directly in `folder`.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| entry.map(|it| it.path()));
    Ok(paths.collect::<Result<Vec<_>, _>>()?.into_iter().filter(|path| path.is_file()).collect())
}
