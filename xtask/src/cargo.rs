//! Runs cargo, and the workspace's own programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::Run;

/// The root of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Cargo's output folder.
pub(crate) fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// `cargo ARGUMENTS` in the root. `arguments` is split at spaces, so add paths with `arg`.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(root()).args(arguments.split_whitespace());
    command
}

/// Runs `build`, and returns the tests or else the programs that it made.
pub(crate) fn executables(build: &mut Command, tests: bool) -> Result<Vec<PathBuf>> {
    let messages = build.arg("--message-format=json-render-diagnostics").read()?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let chosen = messages.filter(|message| message["profile"]["test"] == tests);
    Ok(chosen.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect())
}

// Arguments, `--help` too, that a command hands on to its program. As a doc comment, this would
// be the help of the commands.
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
    /// As `package/feature`, with commas between.
    pub(crate) features: &'a str,
}

impl<'a> Program<'a> {
    /// The binary `name` in the profile of the tests, whose build of wgpu it shares.
    pub(crate) fn new(name: &'a str) -> Self {
        Self { name, release: false, features: "" }
    }

    /// Builds it and returns its path.
    pub(crate) fn build(self) -> Result<PathBuf> {
        // Selecting the workspace gives every program the same features, and so one build of wgpu.
        let mut build = cargo("build --workspace");
        build.args(["--bin", self.name, "--features", self.features]);
        build.args(self.release.then_some("--release"));
        executables(&mut build, false)?.pop().with_context(|| format!("no `{}`", self.name))
    }
}
