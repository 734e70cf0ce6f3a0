//! `cargo xtask ci`.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::cargo::{root, target};

/// Run what CI runs, and print each step's time
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these steps
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Step {
    Lint,
    PublicApi,
    Shaders,
    Tests,
    Cases,
    Drivers,
    #[value(name = "wgpu-30")]
    Wgpu30,
    Hlsl,
    Dx12,
    Web,
    Firefox,
    #[value(name = "web-wgpu-30")]
    WebWgpu30,
    Packages,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let steps = if args.steps.is_empty() { Step::value_variants() } else { &args.steps };
    let started = Instant::now();
    let (mut summary, mut failed) = (String::new(), 0);
    for &step in steps {
        let name = step.to_possible_value().expect("no step is hidden");
        println!("\n==== {}", name.get_name());
        let step_started = Instant::now();
        let verdict = match run_step(step) {
            Ok(()) => "ok".to_owned(),
            Err(error) => {
                failed += 1;
                format!("FAILED: {error:#}")
            }
        };
        let seconds = step_started.elapsed().as_secs();
        let line = format!("{:<12} {seconds:>5} s  {verdict}\n", name.get_name());
        print!("==== {line}");
        summary += &line;
    }
    println!("\n{summary}{:<12} {:>5} s", "all", started.elapsed().as_secs());
    println!("steps: {} passed, {failed} failed", steps.len() - failed);
    ensure!(failed == 0, "`cargo xtask ci STEP` runs a step again");
    Ok(())
}

fn run_step(step: Step) -> Result<()> {
    let command = match step {
        Step::Lint => "lint",
        Step::PublicApi => "public-api",
        // The step `web` has Tint.
        Step::Shaders => "validate-shaders --no-tint",
        Step::Tests => "test",
        Step::Cases => return cases(),
        Step::Drivers => "test --matrix --quick",
        Step::Wgpu30 => "test --wgpu-30 --quick",
        Step::Hlsl => "validate-shaders --windows --quick",
        Step::Dx12 => "test --dx12",
        Step::Web => "test-web",
        Step::Firefox => "test-web --firefox",
        Step::WebWgpu30 => "test-web --wgpu-30 tiles",
        Step::Packages => "check-packages",
    };
    crate::run(command.split(' ').map(Into::into))
}

/// The project's own cases, and those with others' values, which are kept beside the checkout if at all.
fn cases() -> Result<()> {
    let own = ["reduce", "scan", "scatter-nd", "sort"]
        .map(|it| root().join(format!("crates/dev/cases/data/{it}.jsonl")));
    let scatters = Some(root().join("../shared/cases/scatter-nd-published.jsonl"));
    let files =
        own.into_iter().chain(scatters.filter(|file| file.exists())).chain(published_reductions()?);
    crate::run(["cases".into()].into_iter().chain(files.map(Into::into)))
}

/// A copy of the lines of ONNX's own tests whose nodes Upsweep has.
fn published_reductions() -> Result<Option<PathBuf>> {
    let all = root().join("../shared/cases/new/onnx-published.jsonl");
    if !all.exists() {
        return Ok(None);
    }
    let is_known =
        |line: &&str| ["\"Reduce", "\"Arg", "\"CumSum"].iter().any(|node| line.contains(node));
    let copy = target().join("onnx-published-reductions.jsonl");
    fs::write(&copy, Vec::from_iter(fs::read_to_string(all)?.lines().filter(is_known)).join("\n"))?;
    Ok(Some(copy))
}
