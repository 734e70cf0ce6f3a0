//! Upsweep's benchmark. `docs/benchmarks.md` describes the method.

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
    let mut cases: Vec<_> = upsweep_registry::cases().filter(|it| !it.sizes.is_empty()).collect();
    if let Some(path) = &options.splat {
        cases.extend(upsweep_registry::splat_cases(path)?);
    }
    if let Some(path) = &options.mesh {
        cases.push(upsweep_registry::mesh_case(&obj::read_vertices(path)?));
    }
    // The host's cases let the card go idle, so they go last.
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
    journal.verdict()
}

fn list(cases: &[Case]) {
    for Case { name, sizes, rivals, on_request, .. } in cases {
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

fn first_run(options: &Options, gpu: &Card, case: &Case) -> Result<()> {
    let mut context = gpu.context(options.implementations[0]);
    if let Some(spec) = options.tunings.first() {
        context = spec.apply(&context);
    }
    let job = (case.job)(Size::whole(options.sizes[0]));
    println!("{}", Bench::new(gpu, &job)?.first_run(&context)?);
    Ok(())
}
