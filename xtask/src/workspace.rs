//! What the workspace holds.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo::cargo;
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
