//! Tests that run the benchmark's program as its users do. None of them checks how long anything takes.

mod report;
mod run;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Returns the path of the benchmark: where cargo built it or, if the binaries were copied to another machine, beside
/// this test.
fn program() -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_upsweep-bench"));
    let beside = std::env::current_exe().unwrap().with_file_name(built.file_name().unwrap());
    if built.exists() { built.to_owned() } else { beside }
}

/// Runs the benchmark in `folder`, which is also its whole `PATH`, so that it finds no Python. Returns its standard
/// output, or its standard error if it fails.
fn bench(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(program());
    command.env("PATH", folder);
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}
