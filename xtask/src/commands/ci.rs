//! `cargo xtask ci`.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::process::side_by_side;
use crate::workspace::case_files;

/// Run what CI runs, and print each step's time
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these steps
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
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
    Webkit,
    Dx12,
    Npm,
    Web,
    Firefox,
    #[value(name = "web-wgpu-30")]
    WebWgpu30,
    Packages,
}

/// In a whole run these come last, side by side, since a browser keeps only one core busy. The
/// steps of a lane share folders, and the steps before them have fetched lavapipe.
const LANES: [&[Step]; 2] = [
    &[Step::Npm, Step::Web, Step::Webkit],
    &[Step::Wgpu30, Step::Cases, Step::Packages, Step::Hlsl],
];

/// They would take a whole run past 45 minutes, so they run only when named, as the GitHub workflow does.
const ON_REQUEST: [Step; 3] = [Step::Dx12, Step::Firefox, Step::WebWgpu30];

pub(crate) fn run(args: Args) -> Result<()> {
    let started = Instant::now();
    let verdicts = if args.steps.is_empty() {
        let first = Step::value_variants()
            .iter()
            .filter(|&step| !LANES.concat().contains(step) && !ON_REQUEST.contains(step));
        let mut verdicts = run_steps(&Vec::from_iter(first.copied()));
        verdicts.extend(side_by_side(&LANES, |lane| run_steps(lane)).concat());
        verdicts
    } else {
        run_steps(&args.steps)
    };
    let summary: String = verdicts.iter().map(|it| it.0.as_str()).collect();
    let failed = verdicts.iter().filter(|it| !it.1).count();
    println!("\n{summary}{:<12} {:>5} s", "all", started.elapsed().as_secs());
    println!("steps: {} passed, {failed} failed", verdicts.len() - failed);
    ensure!(failed == 0, "`cargo xtask ci STEP` runs a step again");
    Ok(())
}

/// Each step's line of the summary, and whether it passed.
fn run_steps(steps: &[Step]) -> Vec<(String, bool)> {
    let timed = |&step: &Step| {
        let name = step.to_possible_value().expect("no step is hidden");
        println!("\n==== {}", name.get_name());
        let (started, result) = (Instant::now(), run_step(step));
        let verdict =
            result.as_ref().map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".into());
        let line =
            format!("{:<12} {:>5} s  {verdict}\n", name.get_name(), started.elapsed().as_secs());
        print!("==== {line}");
        (line, result.is_ok())
    };
    steps.iter().map(timed).collect()
}

fn run_step(step: Step) -> Result<()> {
    let command = match step {
        Step::Lint => "lint",
        Step::PublicApi => "public-api",
        // The step `web` has Tint.
        Step::Shaders => "validate-shaders --no-tint",
        Step::Tests => "test",
        Step::Cases => {
            let files = case_files()?.into_iter().map(Into::into);
            return crate::run(["cases".into()].into_iter().chain(files));
        }
        Step::Drivers => "test --matrix --quick",
        Step::Wgpu30 => "test --wgpu-30 --quick",
        Step::Hlsl => "validate-shaders --windows --quick",
        Step::Webkit => "validate-shaders --webkit",
        Step::Dx12 => "test --dx12",
        Step::Npm => "npm --test --quick",
        Step::Web => "test-web --quick",
        Step::Firefox => "test-web --firefox --quick",
        Step::WebWgpu30 => "test-web --wgpu-30 tiles",
        Step::Packages => "check-packages",
    };
    crate::run(command.split(' ').map(Into::into))
}
