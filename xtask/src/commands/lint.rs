//! `cargo xtask lint`, which runs the formatters and linters for the Rust, the JavaScript, the Python and the GitHub
//! workflow.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::{cargo, root, target};
use crate::npm;
use crate::process::{Run, is_installed};
use crate::tools::cache;
use crate::tools::packages::{conda_environment, has_conda};

/// Run rustfmt, clippy, rustdoc, oxlint, ruff, mypy and actionlint, with warnings denied
#[derive(clap::Args)]
pub(crate) struct Args {}

/// The packages and features to check. Clippy and rustdoc both use these, so that they share one check of the
/// dependencies.
pub(crate) const SCOPE: &str = "--workspace --features xtask/bindgen,xtask/list-api";

/// The Python linters. Their versions are pinned, so that a new release cannot fail an unchanged checkout.
const PYTHON_TOOLS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];

pub(crate) fn run(_: Args) -> Result<()> {
    cargo("fmt --all --check").run()?;
    // The Bevy example is only checked for its formatting, because clippy would have to check all of Bevy.
    cargo("fmt --check --manifest-path crates/upsweep/examples/bevy/Cargo.toml").run()?;
    cargo(&format!("clippy --locked --all-targets {SCOPE} -- -D warnings")).run()?;
    cargo(&format!("doc --no-deps --lib {SCOPE}")).env("RUSTDOCFLAGS", "-D warnings").run()?;
    // TypeScript's types are checked when the npm package is built, because that build generates some of them.
    npm::tool("oxlint --deny-warnings --config .oxlintrc.json .")?
        .arg(root().join("crates/dev/web"))
        .run()?;
    python()?;
    workflows()
}

/// Runs ruff and mypy on every Python file that git tracks.
fn python() -> Result<()> {
    let listed = Command::new("git").args(["ls-files", "*.py"]).current_dir(root()).read()?;
    if listed.is_empty() {
        return Ok(());
    }
    let module_of = |environment: &Path, arguments: &str| {
        let python = if cfg!(windows) { "Scripts/python" } else { "bin/python" };
        let mut command = Command::new(environment.join(python));
        command.current_dir(root()).arg("-m").args(arguments.split(' '));
        command
    };
    // A virtual environment works only with the Python that made it.
    let identify = "import sys; print(sys.base_prefix, sys.version)";
    let recipe = Command::new("python3").args(["-c", identify]).read()? + &PYTHON_TOOLS.join(" ");
    let environment = cache::fetch("python-linters", &recipe, |folder| {
        Command::new("python3").args(["-m", "venv"]).arg(folder).run()?;
        module_of(folder, "pip install --quiet --disable-pip-version-check")
            .args(PYTHON_TOOLS)
            .run()
    })?;
    let module = |arguments| module_of(&environment, arguments);
    module("ruff check --no-cache").args(listed.lines()).run()?;
    module("ruff format --check --no-cache").args(listed.lines()).run()?;
    // Missing imports are allowed, because PyTorch is too large to install for its types alone.
    let mut mypy = module("mypy --strict --ignore-missing-imports --cache-dir");
    mypy.arg(target().join("mypy-cache")).args(listed.lines()).run()
}

/// Runs actionlint on the GitHub workflow.
fn workflows() -> Result<()> {
    let actionlint = if is_installed("actionlint") {
        PathBuf::from("actionlint")
    } else if has_conda() {
        conda_environment("actionlint", &["actionlint=1.7"])?.join("bin/actionlint")
    } else {
        eprintln!("actionlint: not run; install it, or micromamba to have it fetched");
        return Ok(());
    };
    Command::new(actionlint).current_dir(root()).run()
}
