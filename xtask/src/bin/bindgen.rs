//! `bindgen WASM FOLDER` writes a module's JavaScript glue. Unlike an installed `wasm-bindgen`, it
//! cannot differ from the version in `Cargo.lock`.

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let (wasm, folder) = arguments.next().zip(arguments.next()).context("bindgen WASM FOLDER")?;
    Bindgen::new().input_path(wasm).web(true)?.omit_default_module_path(false).generate(folder)
}
