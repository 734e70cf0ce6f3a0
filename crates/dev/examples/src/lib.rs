//! Programs that use Upsweep as an application would, through its public API alone.
//!
//! Each job is a module here, with a command line in `src/bin`. They share [`gpu`], [`obj`] and
//! [`picture`].

pub mod canvas;
pub mod chart;
pub mod demo;
pub mod gpu;
pub mod isosurface;
pub mod medians;
pub mod neighbours;
pub mod obj;
pub mod picture;
pub mod splats;
pub mod tokens;
pub mod tree_report;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

/// Where a program writes its files.
#[derive(clap::Args)]
pub struct OutputFolder {
    /// Write the results in this folder
    #[arg(long, value_name = "FOLDER", default_value = "target")]
    out: PathBuf,
}

impl OutputFolder {
    /// The path of the file `name`, whose folder then exists.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let folder = &self.out;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder.join(name))
    }
}

/// The bytes of a file, or an error that names it.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Ends `main`, with an error and its causes on one line.
pub fn exit(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// Compiles the guide's code.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/guide.md")]
pub struct Guide;

/// Whether `bytes` start as a PLY file does. Scans and splats often come as that.
fn is_ply(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r")
}
