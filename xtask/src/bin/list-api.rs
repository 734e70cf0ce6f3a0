//! `list-api JSON` prints the public items in a crate's rustdoc JSON, one a line.

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let json = std::env::args_os().nth(1).context("list-api JSON")?;
    // Auto traits are listed too, because a type that stops being `Send` breaks its users' programs.
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
    print!("{}", api.context("this toolchain's rustdoc JSON is too new or old: use Rust 1.95")?);
    Ok(())
}
