//! What the workspace holds.

use std::path::PathBuf;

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
pub(crate) fn case_files() -> Vec<PathBuf> {
    let own = ["elements", "rank", "reduce", "scan", "scatter-nd", "sort"]
        .map(|it| root().join(format!("crates/dev/cases/data/{it}.jsonl")));
    let published = ["scatter-nd-published", "new/onnx-published"]
        .map(|it| root().join(format!("../shared/cases/{it}.jsonl")));
    own.into_iter().chain(published.into_iter().filter(|file| file.exists())).collect()
}
