//! The program behind `cargo xtask cases`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use upsweep_cases::Runner;

/// Runs conformance cases, one JSON object a line, on the portable and the tuned path.
#[derive(Parser)]
#[command(name = "upsweep-cases")]
struct Options {
    /// Files of cases
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let passed = run(Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        false
    });
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(options: Options) -> Result<bool> {
    // Read all the files first, so that a mistyped name is reported before any case has run.
    let files = options.files.into_iter().map(|path| {
        let name = path.display().to_string();
        let text = std::fs::read(&path).map_err(Into::into).and_then(upsweep_cases::decode);
        Ok((text.with_context(|| format!("cannot read {name}"))?, name))
    });
    let files = files.collect::<Result<Vec<_>>>()?;

    let mut runner = Runner::new(io::stdout())?;
    for (text, name) in &files {
        runner.run(name, text)?;
    }
    runner.finish()
}
