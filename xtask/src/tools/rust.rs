//! Finds or fetches a Rust toolchain other than the current one: the oldest that Upsweep supports, or one that can
//! build for the browser or for Windows.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::packages::{conda_environment, has_conda};
use crate::cargo::{cargo, root};
use crate::process::{Run, is_installed};
use crate::workspace::RUST_VERSION;

/// The browser's target.
pub(crate) const WASM: &str = "wasm32-unknown-unknown";

/// The target for programs that run under Wine. It is the MSVC target, because conda-forge has no other for Windows.
pub(crate) const WINDOWS: &str = "x86_64-pc-windows-msvc";

/// Where a `cargo` comes from.
pub(crate) enum Toolchain {
    /// The toolchain that runs xtask.
    Current,
    /// The oldest supported Rust, installed by rustup.
    OldestOfRustup,
    /// The oldest supported Rust, fetched from conda-forge into this folder.
    OldestFetched(PathBuf),
}

impl Toolchain {
    /// Returns the oldest supported Rust, if rustup has it or conda can fetch it.
    pub(crate) fn oldest() -> Result<Option<Self>> {
        let listed = || Command::new("rustup").args(["toolchain", "list"]).read();
        let name = format!("{RUST_VERSION}-");
        if is_installed("rustup") && listed()?.lines().any(|line| line.starts_with(&name)) {
            return Ok(Some(Self::OldestOfRustup));
        }
        has_conda().then(Self::fetch_oldest).transpose()
    }

    /// Returns a toolchain that can build for `target`, which is [`WASM`] or [`WINDOWS`].
    pub(crate) fn for_target(target: &str) -> Result<Self> {
        let libraries = ["--print", "target-libdir", "--target", target];
        if Path::new(Command::new("rustc").args(libraries).read()?.trim()).exists() {
            return Ok(Self::Current);
        }
        if has_conda() {
            return Self::fetch_oldest();
        }
        eprintln!("Adding the target {target} with rustup.");
        let added = Command::new("rustup").args(["target", "add", target]).run();
        added.with_context(|| format!("install Rust's target {target}"))?;
        Ok(Self::Current)
    }

    fn fetch_oldest() -> Result<Self> {
        let packages = ["rust".into(), format!("rust-std-{WASM}"), format!("rust-std-{WINDOWS}")];
        let packages = packages.map(|name| format!("{name}={RUST_VERSION}"));
        conda_environment("rust", &packages.each_ref().map(String::as_str)).map(Self::OldestFetched)
    }

    /// Returns the command `cargo ARGUMENTS` of this toolchain, to be run in the root of the checkout.
    pub(crate) fn cargo(&self, arguments: &str) -> Result<Command> {
        let mut command = match self {
            Self::Current => return Ok(cargo(arguments)),
            Self::OldestOfRustup => {
                let mut rustup = Command::new("rustup");
                rustup.args(["run", RUST_VERSION, "cargo"]);
                rustup
            }
            Self::OldestFetched(folder) => {
                let bin = folder.join("bin");
                let path = env::var_os("PATH").unwrap_or_default();
                let path = [bin.clone()].into_iter().chain(env::split_paths(&path));
                let mut cargo = Command::new(bin.join("cargo"));
                cargo.env("PATH", env::join_paths(path)?);
                cargo
            }
        };
        command.env_remove("CARGO").current_dir(root()).args(arguments.split_whitespace());
        Ok(command)
    }
}
