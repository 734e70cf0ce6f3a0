//! Runs npm.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::packages::SystemPackages;

const NPM: SystemPackages = SystemPackages { what: "npm", apt: "npm", dnf: "npm", pacman: "npm" };

/// Returns the command `npm ARGUMENTS`, to be run in `folder`. npm is installed if it is missing.
pub(crate) fn npm(folder: &Path, arguments: &str) -> Result<Command> {
    let mut npm = Command::new(NPM.provide("npm")?);
    npm.current_dir(folder).args(["--loglevel=error", "--no-audit", "--no-fund"]);
    npm.args(arguments.split(' '));
    Ok(npm)
}
