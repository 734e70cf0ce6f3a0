//! Helpers for the examples' command lines: the `--out` option, reading a file, and reporting an error.

#![allow(dead_code, reason = "each example uses only part of this file")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

/// The `--out` option, which names the folder where a program writes its files.
#[derive(clap::Args)]
pub(crate) struct OutputFolder {
    /// Write the results in this folder
    #[arg(long, value_name = "FOLDER", default_value = "target")]
    out: PathBuf,
}

impl OutputFolder {
    /// Creates the folder if it is missing, and returns the path of the file `name` in it.
    pub(crate) fn file(&self, name: &str) -> Result<PathBuf> {
        let folder = &self.out;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder.join(name))
    }
}

/// Reads a whole file. An error names the file.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Turns a program's result into its exit code. An error is printed with its causes, on one line.
pub(crate) fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
