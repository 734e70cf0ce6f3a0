//! `cargo xtask example`.

use std::fs;

use anyhow::{Result, bail};

use crate::cargo::{Forwarded, Program, root};
use crate::tools::adapter;

pub(crate) fn run(args: Forwarded) -> Result<()> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join("crates/dev/examples/src/bin"))? {
        names.extend(entry?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
    }
    names.sort();
    let usage = format!("Usage: cargo xtask example NAME [--help]\nNames: {}", names.join(", "));
    let named = args.arguments.split_first();
    let Some((name, arguments)) = named.filter(|(name, _)| *name != "--help" && *name != "-h")
    else {
        println!("{usage}");
        return Ok(());
    };
    match names.iter().find(|known| name == known.as_str()) {
        Some(name) => adapter::run(Program::new(name), arguments),
        None => bail!("there is no example `{}`\n{usage}", name.display()),
    }
}
