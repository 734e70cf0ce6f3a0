//! Builds for the browser's target.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::{Program, target};
use crate::tools::rust::{Toolchain, WASM};

/// `cargo ARGUMENTS` for that target.
pub(crate) fn cargo(arguments: &str) -> Result<Command> {
    let mut command =
        Toolchain::for_target(WASM)?.cargo(&format!("{arguments} --target {WASM}"))?;
    command.arg("--target-dir").arg(target_folder());
    Ok(command)
}

/// Writes the glue of `module`, which is `PROFILE/NAME.wasm`, to `folder`.
pub(crate) fn bindgen(module: &str, folder: &Path) -> Result<Command> {
    let mut bindgen =
        Command::new(Program { features: "xtask/bindgen", ..Program::new("bindgen") }.build()?);
    bindgen.arg(target_folder().join(WASM).join(module)).arg(folder);
    Ok(bindgen)
}

fn target_folder() -> PathBuf {
    target().join("other-toolchain")
}
