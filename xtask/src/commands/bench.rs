//! `cargo xtask bench`, which builds the benchmark in `crates/dev/bench` in release mode and runs it.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::cargo::{Forwarded, Program, cargo, target};
use crate::process::Run;
use crate::tools::adapter;

pub(crate) fn run(args: Forwarded) -> Result<()> {
    let bench = Program { release: true, ..Program::new("upsweep-bench") };
    let arguments = args.arguments;
    let text: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    if needs_wgpu_peers(&text.join(" "))
        && let Err(error) = build_wgpu_peers(&bench.build()?)
    {
        eprintln!("lampshade and wgpu_sort could not be built: {error:#}");
    }
    adapter::run(bench, &arguments)
}

/// Returns whether a run with `arguments` times lampshade or wgpu_sort. Those two crates bring two more versions of
/// wgpu, so they are built only for a run that uses them.
fn needs_wgpu_peers(arguments: &str) -> bool {
    let has = |word| arguments.split([' ', '=', ',']).any(|argument| argument == word);
    let runs_everyone =
        !["--impl", "--tune", "--sweep", "--from", "--list", "--help", "-h"].into_iter().any(has);
    runs_everyone || has("lampshade") || has("wgpu_sort")
}

/// Builds the program that runs lampshade and wgpu_sort, and copies it beside `bench`, where the benchmark looks for
/// it.
fn build_wgpu_peers(bench: &Path) -> Result<()> {
    let folder = target().join("wgpu-peers");
    cargo("build --release --manifest-path crates/dev/bench/wgpu-peers/Cargo.toml --target-dir")
        .arg(&folder)
        .run()?;
    let name = format!("upsweep-bench-peers{EXE_SUFFIX}");
    fs::copy(folder.join("release").join(&name), bench.with_file_name(name))?;
    Ok(())
}
