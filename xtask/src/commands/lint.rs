//! `cargo xtask lint`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{cargo, root};
use crate::process::{Run, is_installed};
use crate::tools::packages::{conda_into, has_conda};
use crate::{npm, tools};

/// Run rustfmt, clippy, rustdoc, oxlint, ruff, mypy and actionlint, with warnings denied
#[derive(clap::Args)]
pub(crate) struct Args {}

/// The same for clippy and rustdoc, so that they check the dependencies once between them.
pub(crate) const SCOPE: &str = "--workspace --features xtask/bindgen,xtask/list-api";

/// Pinned, so that a new release cannot fail an unchanged checkout.
const PYTHON_TOOLS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];

pub(crate) fn run(_: Args) -> Result<()> {
    cargo("fmt --all --check").run()?;
    // Clippy would have to check all of Bevy for it.
    cargo("fmt --check --manifest-path crates/upsweep/examples/bevy/Cargo.toml").run()?;
    cargo(&format!("clippy --locked --all-targets {SCOPE} -- -D warnings")).run()?;
    cargo(&format!("doc --no-deps --lib {SCOPE}")).env("RUSTDOCFLAGS", "-D warnings").run()?;
    // The types are checked when the package is built, since some are generated.
    npm::tool("oxlint --deny-warnings --config .oxlintrc.json .")?
        .arg(root().join("crates/dev/web"))
        .run()?;
    python()?;
    workflows()
}

fn python() -> Result<()> {
    let listed = Command::new("git").args(["ls-files", "*.py"]).current_dir(root()).read()?;
    if listed.is_empty() {
        return Ok(());
    }
    let folder = tools::folder("python");
    let python = folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    if !folder.join("pyvenv.cfg").exists() {
        Command::new("python3").args(["-m", "venv"]).arg(&folder).run()?;
    }
    let module = |arguments: &str| {
        let mut command = Command::new(&python);
        command.current_dir(root()).arg("-m").args(arguments.split(' '));
        command
    };
    module("pip install --quiet --disable-pip-version-check").args(PYTHON_TOOLS).run()?;
    module("ruff check --no-cache").args(listed.lines()).run()?;
    module("ruff format --check --no-cache").args(listed.lines()).run()?;
    // PyTorch is too large to install for its types alone.
    let mut mypy = module("mypy --strict --ignore-missing-imports --cache-dir");
    mypy.arg(folder.join("mypy-cache")).args(listed.lines()).run()
}

fn workflows() -> Result<()> {
    let actionlint = if is_installed("actionlint") {
        PathBuf::from("actionlint")
    } else if has_conda() {
        conda_into(&tools::folder("actionlint"), &["actionlint=1.7"])?;
        tools::folder("actionlint/bin/actionlint")
    } else {
        eprintln!("actionlint: not run; install it, or micromamba to have it fetched");
        return Ok(());
    };
    Command::new(actionlint).current_dir(root()).run()
}
