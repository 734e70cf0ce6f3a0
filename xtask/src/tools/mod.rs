//! Finds or fetches what the commands need. Downloads go under `target/tools`.

pub(crate) mod adapter;
pub(crate) mod chromium;
pub(crate) mod packages;
pub(crate) mod rust;

use std::path::PathBuf;

/// The folder of one fetched tool.
pub(crate) fn folder(tool: &str) -> PathBuf {
    crate::cargo::target().join("tools").join(tool)
}
