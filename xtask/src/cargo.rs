//! Runs cargo, and builds the workspace's own programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::Run;

/// Returns the root folder of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Returns cargo's output folder.
pub(crate) fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Returns the command `cargo ARGUMENTS`, to be run in the root. `arguments` is split at spaces, so add any path with
/// `arg` instead.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root()).args(arguments.split_whitespace());
    command
}

/// Runs the cargo command `build`, and returns the paths of what it built: the test binaries if `tests` is true, and
/// otherwise the programs.
pub(crate) fn executables(build: &mut Command, tests: bool) -> Result<Vec<PathBuf>> {
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let chosen = messages.filter(|message| message["profile"]["test"] == tests);
    Ok(chosen.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect())
}

// The arguments of a command that passes them all on to its program, including `--help`. This is not a doc comment,
// because clap would show that as the help of every such command.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub(crate) arguments: Vec<OsString>,
}

/// A binary target of the workspace.
#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub(crate) name: &'a str,
    pub(crate) release: bool,
    /// The features to enable, each as `package/feature`, separated by commas.
    pub(crate) features: &'a str,
}

impl<'a> Program<'a> {
    /// Names the binary `name` in the same profile as the tests, so that it shares their build of wgpu.
    pub(crate) fn new(name: &'a str) -> Self {
        Self { name, release: false, features: "" }
    }

    /// Builds the program and returns its path.
    pub(crate) fn build(self) -> Result<PathBuf> {
        // Selecting the whole workspace gives every program the same features, so that wgpu is built only once.
        let mut build = cargo("build --workspace");
        build.args(["--bin", self.name, "--features", self.features]);
        build.args(self.release.then_some("--release"));
        executables(&mut build, false)?
            .pop()
            .with_context(|| format!("cargo built no program `{}`", self.name))
    }
}
