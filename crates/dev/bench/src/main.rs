//! Upsweep's benchmark. `docs/benchmarks.md` describes the method.

mod cases;
mod figure;
mod gpu;
mod job;
mod journal;
mod measure;
mod options;
mod peers;
mod report;
mod run;
mod tune;
mod tuning_spec;

use std::fs;

use anyhow::{Context as _, Result};
use clap::Parser;

use crate::cases::Case;
use crate::figure::Figure;
use crate::gpu::Gpu;
use crate::journal::Journal;
use crate::measure::Bench;
use crate::options::Options;

fn main() -> Result<()> {
    let options = Options::parse();
    let cases = cases::all(options.splat.as_deref())?;
    if options.list {
        list(&cases);
        return Ok(());
    }
    let baseline = options.baseline.as_deref().map(figure::load).transpose()?.unwrap_or_default();
    if let Some(path) = &options.from {
        return report(&options, baseline, &figure::load(path)?);
    }
    let cases = options.select(cases)?;
    let gpu = Gpu::open()?;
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
    journal.verdict()
}

fn list(cases: &[Case]) {
    for Case { name, sizes, rivals, on_request, .. } in cases {
        let rivals: Vec<_> = rivals.iter().map(ToString::to_string).collect();
        let note = if *on_request { "only when named" } else { "" };
        println!("{name:32} 2^{sizes:?} {}{note}", rivals.join(", "));
    }
}

fn report(options: &Options, mut baseline: Vec<Figure>, figures: &[Figure]) -> Result<()> {
    let is_rerun =
        |old: &Figure| figures.iter().any(|new| (&new.case, new.log2_n) == (&old.case, old.log2_n));
    baseline.retain(is_rerun);
    let figures = [&baseline, figures].concat();
    print!("{}", report::markdown(&figures));
    if let Some(path) = &options.svg {
        let plot = report::plot(&figures)?;
        fs::write(path, plot).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn first_run(options: &Options, gpu: &Gpu, case: &Case) -> Result<()> {
    let mut context = gpu.context(options.implementations[0]);
    if let Some(spec) = options.tunings.first() {
        context = spec.apply(&context)?;
    }
    let job = (case.job)(1 << options.sizes[0]);
    println!("{}", Bench::new(gpu, &job)?.first_run(&context)?);
    Ok(())
}
