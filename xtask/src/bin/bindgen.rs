//! `bindgen WASM FOLDER [--for-npm]` writes a module's JavaScript glue. Unlike an installed
//! `wasm-bindgen`, it cannot differ from the version in `Cargo.lock`.

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let (wasm, folder) = arguments.next().zip(arguments.next()).context("bindgen WASM FOLDER")?;
    // The package hands over the module's bytes itself, and a bundler would look for the file.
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
