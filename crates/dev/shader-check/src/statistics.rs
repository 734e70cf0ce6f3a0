//! Prints the tables of `cargo xtask shader-stats`: the registers, spills and instructions of each kernel, as Mesa's
//! compiler for one GPU reports them.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use upsweep_kernels::internal::{Profile, Vendor};

use crate::catalog::{self, Shader};
use crate::lower::with_lowered;
use crate::spirv;

/// Mesa's names for the statistics that get a column. Each driver reports only some of them.
const COLUMNS: &[&str] = &[
    "Lanes",
    "VGPRs",
    "Spilled VGPRs",
    "Scratch size",
    "Subgroups per SIMD",
    "Instructions",
    "Spill Count",
    "Scratch Memory Size",
    "Instruction Count",
];

/// Returns the shaders that a GPU of `vendor` gets, on both paths.
pub(crate) fn shaders_of(vendor: Vendor) -> Vec<Shader> {
    let first_on = |path| {
        let profiles = Profile::all().into_iter().filter(|profile| profile.path == path);
        let (own, others): (Vec<_>, _) = profiles.partition(|it| it.vendor == Some(vendor));
        own.into_iter().chain(others).next()
    };
    catalog::of(
        [upsweep_kernels::Path::Portable, upsweep_kernels::Path::Tuned]
            .into_iter()
            .filter_map(first_on),
    )
}

/// Prints a Markdown table with a row for each of `shaders`. `program` takes an entry point and a file of SPIR-V, and
/// prints `NAME=VALUE` lines.
pub(crate) fn print(program: &Path, shaders: &[Shader]) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    for (index, shader) in shaders.iter().enumerate() {
        let words = with_lowered(shader, spirv::write)?;
        fs::write(&file, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        let mut command = Command::new(program);
        let output = command.arg(shader.variant.entry()).arg(file.path()).output();
        let output = output.with_context(|| format!("cannot start {program:?}"))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{errors}\n  {}", shader.describe());
        let printed = String::from_utf8_lossy(&output.stdout);
        let figures = printed.lines().filter_map(|line| line.split_once('='));
        let (names, values): (Vec<_>, Vec<_>) =
            figures.filter(|it| COLUMNS.contains(&it.0)).unzip();
        if index == 0 {
            println!("| Kernel | {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len()));
        }
        println!("| {} | {} |", shader.summary(), values.join(" | "));
    }
    Ok(())
}
