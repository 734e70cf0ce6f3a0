//! `bindgen WASM FOLDER [--for-npm]` writes the JavaScript glue of a WebAssembly module. It replaces an installed
//! `wasm-bindgen`, whose version would have to match the one in `Cargo.lock` exactly.
//!
//! For the npm package it also cuts the module into pieces that are downloaded separately, as `pieces.rs` describes.
//! It writes each to `FOLDER/NAME.wasm`, and lists the pieces that each one needs in `FOLDER/pieces.json`.

mod module;
mod pieces;
mod references;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::module::Module;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let (wasm, folder) = arguments.next().zip(arguments.next()).context("bindgen WASM FOLDER")?;
    // The npm package passes the module's bytes to the glue itself. If the glue still named a default path, a bundler
    // would look for that file.
    let is_for_npm = arguments.next().is_some();
    let mut output = Bindgen::new()
        .input_path(&wasm)
        .web(true)?
        .omit_default_module_path(is_for_npm)
        .typescript(is_for_npm)
        .generate_output()?;
    output.emit(&folder)?;
    if is_for_npm {
        let whole = format!("{}_bg.wasm", wasm.file_stem().unwrap_or_default().display());
        split(&fs::read(wasm)?, &fs::read(folder.join(whole))?, &folder)?;
    }
    Ok(())
}

/// Cuts up the module that wasm-bindgen has `bound`, by the references in the module as it was `linked`.
fn split(linked: &[u8], bound: &[u8], folder: &Path) -> Result<()> {
    let (linked, bound) = (Module::read(linked)?, Module::read(bound)?);
    let all = pieces::of(&linked, &bound)?;
    let mut needs = serde_json::Map::new();
    for piece in &all {
        fs::write(
            folder.join(format!("{}.wasm", piece.name)),
            write::module(piece, &linked, &bound)?,
        )?;
        needs.insert(piece.name.into(), piece.needs.iter().map(|&it| all[it].name).collect());
    }
    Ok(fs::write(folder.join("pieces.json"), serde_json::to_string(&needs)?)?)
}
