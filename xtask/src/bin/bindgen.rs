//! `bindgen WASM FOLDER [--for-npm]` writes the JavaScript glue of a WebAssembly module. It replaces an installed
//! `wasm-bindgen`, whose version would have to match the one in `Cargo.lock` exactly.

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let (wasm, folder) = arguments.next().zip(arguments.next()).context("bindgen WASM FOLDER")?;
    // The npm package passes the module's bytes to the glue itself. If the glue still named a default path, a bundler
    // would look for that file.
    let is_for_npm = arguments.next().is_some();
    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .omit_default_module_path(is_for_npm)
        .typescript(is_for_npm)
        .remove_name_section(is_for_npm)
        .remove_producers_section(is_for_npm)
        .generate(folder)
}
