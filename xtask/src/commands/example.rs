//! `cargo xtask example`, which runs one of the programs in `crates/upsweep/examples`. `cargo xtask demo` and
//! `cargo xtask bvh-stats` are short for two of them.
//!
//! Unlike `cargo run --example`, these commands fall back on a software driver where there is no GPU.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::cargo::{Forwarded, Program, cargo, executables, root};
use crate::process::Run;
use crate::tools::adapter;

/// Runs the example that the first argument names, or lists the examples if there is no name.
pub(crate) fn run(args: Forwarded) -> Result<()> {
    let names = names()?;
    let usage = format!("Usage: cargo xtask example NAME [--help]\nNames: {}", names.join(", "));
    let Some((name, arguments)) = args.arguments.split_first().filter(|(name, _)| !is_help(name))
    else {
        println!("{usage}");
        return Ok(());
    };
    match names.iter().find(|known| name == known.as_str()) {
        Some(name) => start(name, arguments),
        None => bail!("there is no example `{}`\n{usage}", name.display()),
    }
}

/// Builds the example `name`, makes sure that it will find an adapter, and runs it in the user's current folder.
pub(crate) fn start(name: &str, arguments: &[OsString]) -> Result<()> {
    // With the whole workspace selected, the example shares its build of wgpu with the tests.
    let built = executables(cargo("build --workspace --example").arg(name), false)?.pop();
    let mut example = Command::new(built.with_context(|| format!("cargo built no `{name}`"))?);
    if !arguments.iter().any(is_help) {
        example.envs(adapter::ensure(Program::new("adapter"))?);
    }
    example.args(arguments).run()
}

/// Lists the examples in alphabetical order. As for cargo, an example is a folder that holds a `main.rs`.
fn names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join("crates/upsweep/examples"))? {
        let entry = entry?;
        if entry.path().join("main.rs").exists() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

fn is_help(argument: &OsString) -> bool {
    argument == "--help" || argument == "-h"
}
