//! Upsweep's benchmark, which `cargo xtask bench` runs. `docs/benchmarks.md` describes the options and the method.
//!
//! 1. `options` selects cases from the registry, and their sizes.
//! 2. `run` goes through them. `measure` times Upsweep on the device in `gpu`, and `peers` times the other libraries,
//!    each in a process of its own. Every timed result is checked against the case's right answer.
//! 3. `journal` collects each time as a `figure`, and saves it as a line of JSON.
//! 4. `report` turns the figures into tables and a plot.
//!
//! With `--tune`, the module `tune` takes the place of steps 2 and 4, and searches for the best tile shapes.
//! With `--sweep`, the module `sweep` takes the place of steps 1, 2 and 4, and looks for slow shapes of input.

mod bvh_on_cpu;
mod figure;
mod gpu;
mod journal;
mod measure;
#[path = "../../../upsweep/examples/common/obj.rs"]
mod obj;
mod options;
mod peers;
mod report;
mod run;
mod sweep;
mod tune;
mod tuning_spec;

use std::fs;

use anyhow::{Context as _, Result};
use clap::Parser;
use upsweep_registry::{Case, Clock, Size};

use crate::figure::Figure;
use crate::gpu::Card;
use crate::journal::Journal;
use crate::measure::Bench;
use crate::options::Options;

fn main() -> Result<()> {
    let options = Options::parse();
    if options.sweep {
        return sweep::sweep(&options);
    }
    let mut cases: Vec<_> = upsweep_registry::cases().filter(|it| !it.sizes.is_empty()).collect();
    if let Some(path) = &options.splat {
        cases.extend(upsweep_registry::splat_cases(path)?);
    }
    if let Some(path) = &options.mesh {
        let mesh = obj::read(path)?;
        cases.push(upsweep_registry::mesh_case(&mesh.positions));
        cases.extend(bvh_on_cpu::cases(&mesh));
    }
    // The cases that time the host let the GPU go idle and lower its clocks, so they run last.
    cases.sort_by_key(|case| case.clock != Clock::Gpu);
    if options.list {
        list(&cases);
        return Ok(());
    }
    let baseline = options.baseline.as_deref().map(figure::load).transpose()?.unwrap_or_default();
    if let Some(path) = &options.from {
        return report(&options, baseline, &figure::load(path)?);
    }
    let cases = options.select(cases)?;
    let gpu = Card::open()?;
    if options.first_run {
        return first_run(&options, &gpu, &cases[0]);
    }
    println!("{}\n", gpu.describe());
    let mut journal = Journal::new(options.json.as_deref())?;
    if options.tune {
        tune::tune(&options, &gpu, &cases, &mut journal)?;
    } else {
        run::run(&options, &gpu, &cases, &mut journal)?;
        report(&options, baseline, &journal.figures)?;
    }
    journal.finish()
}

fn list(cases: &[Case]) {
    for Case { name, sizes, rivals, on_request, .. } in cases {
        let note = if *on_request { "only when named" } else { "" };
        println!("{name:32} 2^{sizes:?} {}{note}", rivals.join(", "));
    }
}

/// Prints the tables, and writes the plot if it is asked for. `baseline` fills in the implementations that this run
/// left out, for the cases and sizes that it did measure.
fn report(options: &Options, mut baseline: Vec<Figure>, figures: &[Figure]) -> Result<()> {
    let is_rerun =
        |old: &Figure| figures.iter().any(|new| (&new.case, new.log2_n) == (&old.case, old.log2_n));
    baseline.retain(is_rerun);
    let figures = [&baseline, figures].concat();
    print!("{}", report::markdown(&figures));
    if let Some(path) = &options.svg {
        let plot = report::plot(&figure::comparable(&figures))?;
        fs::write(path, plot).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Times one cold start and prints the microseconds. This runs in the child process that `cold_start` starts.
fn first_run(options: &Options, gpu: &Card, case: &Case) -> Result<()> {
    let mut context = gpu.context(options.implementations[0]);
    if let Some(spec) = options.tunings.first() {
        context = spec.apply(&context);
    }
    let workload = (case.workload)(Size::whole(options.sizes[0]));
    println!("{}", Bench::new(gpu, &workload)?.first_run(&context)?);
    Ok(())
}
