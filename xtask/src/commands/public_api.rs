//! `cargo xtask public-api`, which catches accidental changes to the public API. It has rustdoc describe each
//! published crate as JSON, lists the public items in that, and compares the list with the crate's file in
//! `docs/api`.

use std::ffi::OsString;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use crate::cargo::{Program, cargo, root, target};
use crate::process::Run;
use crate::workspace;

/// Compare the public API with its snapshot in docs/api
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write the snapshot instead
    #[arg(long)]
    update: bool,
}

/// The variable that is set when cargo runs xtask in place of rustdoc. `main` then calls [`run_rustdoc`].
pub(crate) const AS_RUSTDOC: &str = "UPSWEEP_XTASK_AS_RUSTDOC";

/// Runs rustdoc with `RUSTC_BOOTSTRAP` set, without which a stable toolchain refuses to write JSON. xtask wraps
/// rustdoc to do this, because setting the variable for all of cargo would rebuild every dependency.
pub(crate) fn run_rustdoc(arguments: impl Iterator<Item = OsString>) -> Result<()> {
    Command::new("rustdoc").env("RUSTC_BOOTSTRAP", "1").args(arguments).run()
}

pub(crate) fn run(args: Args) -> Result<()> {
    let list = Program { features: "xtask/list-api", ..Program::new("list-api") }.build()?;
    let mut doc = cargo(&format!("doc --no-deps --lib {}", super::lint::SCOPE));
    doc.env("RUSTDOC", env::current_exe()?).env(AS_RUSTDOC, "1");
    doc.env("RUSTDOCFLAGS", "-Z unstable-options --output-format json").arg("--quiet").run()?;

    let mut changed = 0;
    fs::create_dir_all(root().join("docs/api"))?;
    for name in workspace::published()? {
        let json = target().join("doc").join(name.replace('-', "_") + ".json");
        let api = Command::new(&list).arg(json).read()?;
        let file = root().join("docs/api").join(name + ".txt");
        if args.update {
            fs::write(file, api)?;
            continue;
        }
        let snapshot = fs::read_to_string(&file).unwrap_or_default();
        for (sign, line) in differences(&snapshot, &api) {
            println!("{}: {sign} {line}", file.strip_prefix(root())?.display());
            changed += 1;
        }
    }
    ensure!(
        changed == 0,
        "the public API differs from its snapshot in {changed} lines. A removed (`-`) line breaks \
         users' programs. If you mean the change, run `cargo xtask public-api --update`"
    );
    println!("The public API matches its snapshot in docs/api.");
    Ok(())
}

/// Returns the lines that only `old` has, marked `-`, and then the lines that only `new` has, marked `+`.
fn differences<'a>(old: &'a str, new: &'a str) -> Vec<(char, &'a str)> {
    let mut added: Vec<_> = new.lines().collect();
    let mut removed = Vec::new();
    for line in old.lines() {
        match added.iter().position(|&other| other == line) {
            Some(index) => drop(added.remove(index)),
            None => removed.push(('-', line)),
        }
    }
    removed.into_iter().chain(added.into_iter().map(|line| ('+', line))).collect()
}

#[test]
fn a_removed_duplicate_is_a_difference_and_line_endings_are_not() {
    assert_eq!(differences("a\r\nb\r\nb\r\n", "a\nb\nc\n"), [('-', "b"), ('+', "c")]);
}
