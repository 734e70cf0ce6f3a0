//! `cargo xtask ci`, which `.ci/run` starts. It runs the other commands as steps, goes on after a step fails, and
//! ends with a table of each step's time and result.
//!
//! To add a step, give it a variant of [`Step`] and a command line in [`run_step`]. It then runs in every whole run,
//! unless it is listed in [`ONLY_WITH_ALL`].

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::process::side_by_side;
use crate::workspace::case_files;

/// Run the checks that a change must pass, and print each step's time
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these steps, one after another
    steps: Vec<Step>,
    /// Also run the steps that are slow and rarely fail, as the GitHub workflow does
    #[arg(long, conflicts_with = "steps")]
    all: bool,
}

// `docs/testing.md` says what each step checks.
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
    Dxc,
    Webkit,
    Dx12,
    Npm,
    Web,
    Firefox,
    #[value(name = "web-wgpu-30")]
    WebWgpu30,
    Packages,
}

/// The steps that are slow and rarely fail. They run only with `--all`, or when they are named.
const ONLY_WITH_ALL: &[Step] =
    &[Step::Dxc, Step::Dx12, Step::Firefox, Step::WebWgpu30, Step::Packages];

/// Two lists of steps that run at the same time at the end of a whole run, because a browser keeps only one core busy.
/// Steps that share something must be in the same list: those of the first all build in `js` and `target/npm`, and
/// `hlsl`, `dxc` and `dx12` share Wine. The steps in neither list run first, one after another.
const PARALLEL_LISTS: [&[Step]; 2] = [
    &[Step::Npm, Step::Web, Step::Firefox, Step::WebWgpu30],
    &[Step::Wgpu30, Step::Cases, Step::Webkit, Step::Packages, Step::Hlsl, Step::Dxc, Step::Dx12],
];

/// What became of one step.
struct Outcome {
    /// The step's line in the final table.
    line: String,
    has_passed: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let started = Instant::now();
    let outcomes = if args.steps.is_empty() {
        let (first, parallel) = schedule(args.all);
        let mut outcomes = run_steps(&first);
        outcomes.extend(side_by_side(&parallel, |steps| run_steps(steps)).into_iter().flatten());
        outcomes
    } else {
        run_steps(&args.steps)
    };
    let summary: String = outcomes.iter().map(|it| it.line.as_str()).collect();
    let failed = outcomes.iter().filter(|it| !it.has_passed).count();
    println!("\n{summary}{:<12} {:>5} s", "all", started.elapsed().as_secs());
    println!("steps: {} passed, {failed} failed", outcomes.len() - failed);
    ensure!(failed == 0, "some steps failed; `.ci/run STEP` runs one of them again");
    Ok(())
}

/// Returns the steps of a whole run: those that run first, and the two lists that then run at the same time.
fn schedule(has_all: bool) -> (Vec<Step>, [Vec<Step>; 2]) {
    let wanted = |steps: &[Step]| {
        Vec::from_iter(steps.iter().copied().filter(|it| has_all || !ONLY_WITH_ALL.contains(it)))
    };
    let mut first = wanted(Step::value_variants());
    first.retain(|step| !PARALLEL_LISTS.concat().contains(step));
    (first, PARALLEL_LISTS.map(wanted))
}

/// Runs and times `steps`, one after another.
fn run_steps(steps: &[Step]) -> Vec<Outcome> {
    let timed = |&step: &Step| {
        let name = step.to_possible_value().expect("no step is hidden");
        println!("\n==== {}", name.get_name());
        let (started, result) = (Instant::now(), run_step(step));
        let status =
            result.as_ref().map_or_else(|error| format!("FAILED: {error:#}"), |()| "ok".into());
        let line =
            format!("{:<12} {:>5} s  {status}\n", name.get_name(), started.elapsed().as_secs());
        print!("==== {line}");
        Outcome { line, has_passed: result.is_ok() }
    };
    steps.iter().map(timed).collect()
}

/// Runs the `cargo xtask` command that `step` stands for, in this process.
fn run_step(step: Step) -> Result<()> {
    let command = match step {
        Step::Lint => "lint",
        Step::PublicApi => "public-api",
        // The step `web` gives every variant to the Tint inside Chromium.
        Step::Shaders => "validate-shaders --no-tint",
        Step::Tests => "test",
        Step::Cases => {
            let files = case_files()?.into_iter().map(Into::into);
            return crate::run(["cases".into()].into_iter().chain(files));
        }
        Step::Drivers => "test --matrix --quick",
        Step::Wgpu30 => "test --wgpu-30 --quick",
        Step::Hlsl => "validate-shaders --windows --quick",
        Step::Dxc => "validate-shaders --windows --quick --full-dxc",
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

#[cfg(test)]
mod tests {
    use super::*;

    fn scheduled(has_all: bool) -> Vec<Step> {
        let (first, parallel) = schedule(has_all);
        [first, parallel.concat()].concat()
    }

    #[test]
    fn all_runs_every_step_once() {
        let mut steps = scheduled(true);
        steps.sort_by_key(|&step| step as usize);
        assert_eq!(steps, Step::value_variants());
    }

    #[test]
    fn the_default_run_has_every_shader_compiler_and_no_slow_step() {
        let steps = scheduled(false);
        // These have naga, Tint, WebKit's compiler, and FXC with DXC.
        for step in [Step::Shaders, Step::Web, Step::Webkit, Step::Hlsl] {
            assert!(steps.contains(&step), "{step:?} must stay in the default run");
        }
        assert!(!steps.iter().any(|step| ONLY_WITH_ALL.contains(step)));
    }
}
