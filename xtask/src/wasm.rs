//! Builds crates as WebAssembly for the browser.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cargo::{Program, target};
use crate::tools::rust::{Toolchain, WASM};

/// Returns the command `cargo ARGUMENTS` for the target `wasm32-unknown-unknown`.
pub(crate) fn cargo(arguments: &str) -> Result<Command> {
    let mut command =
        Toolchain::for_target(WASM)?.cargo(&format!("{arguments} --target {WASM}"))?;
    command.arg("--target-dir").arg(target_folder());
    Ok(command)
}

/// Returns the command that writes the JavaScript glue of `module` to `folder`. `module` has the form
/// `PROFILE/NAME.wasm`.
pub(crate) fn bindgen(module: &str, folder: &Path) -> Result<Command> {
    let mut bindgen =
        Command::new(Program { features: "xtask/bindgen", ..Program::new("bindgen") }.build()?);
    bindgen.arg(target_folder().join(WASM).join(module)).arg(folder);
    Ok(bindgen)
}

/// Returns the output folder. It is separate from the usual one because another version of Rust may build in it.
fn target_folder() -> PathBuf {
    target().join("other-toolchain")
}
