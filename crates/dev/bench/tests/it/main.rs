//! The benchmark as its users run it. No test here judges a time.

mod report;
mod run;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Where cargo built it or, on a machine that the binaries were copied to, beside this one.
fn program() -> PathBuf {
    let built = Path::new(env!("CARGO_BIN_EXE_upsweep-bench"));
    let beside = std::env::current_exe().unwrap().with_file_name(built.file_name().unwrap());
    if built.exists() { built.to_owned() } else { beside }
}

/// Runs the benchmark in `folder`, which is also its whole `PATH`, so that it finds no Python.
/// Gives its standard output, or on failure its standard error.
fn bench(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(program());
    command.env("PATH", folder);
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}
