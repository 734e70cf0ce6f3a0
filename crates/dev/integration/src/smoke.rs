//! The smoke tests: each family of kernels against the CPU, short enough to repeat on every driver and in every
//! browser. The primitives' own tests go deeper, on one driver.
//!
//! Most are cases of the registry, chosen by their [`Depth`]. A test's prefix says how it runs:
//!
//! - `once_`: one run.
//! - `tiles_`: several runs, for kernels whose subgroups or workgroups communicate and so could race.
//! - `stalls_`: several runs in which some tiles are made late, which forces the look-back's fallback.
//! - `whole_`: a small program from the module `whole`, instead of a registry case.
//!
//! `cargo xtask` and the browser's test page select tests by these prefixes.

use anyhow::{Result, bail, ensure};
use upsweep_registry::{Case, Depth, Setup, Size};
use upsweep_testkit::Gpu;

use crate::{Placed, Placement, whole};

/// How often a `tiles_` or a `stalls_` test runs its plan, since a race may need several runs to show.
const RUNS: usize = 5;

/// Returns the names of all smoke tests.
pub fn names() -> Vec<String> {
    let of_case = |case: Case| {
        let prefixes: &[_] = match case.depth {
            Some(Depth::Stalls) => &["tiles", "stalls"],
            Some(Depth::Tiles) => &["tiles"],
            Some(Depth::Smoke) => &["once"],
            _ => &[],
        };
        prefixes.iter().map(move |prefix| format!("{prefix}_{}", case.name))
    };
    let whole = ["operands_in_one_buffer", "collectives", "branches", "self_check", "lost_device"];
    let whole = whole.map(|name| format!("whole_{name}"));
    upsweep_registry::cases().flat_map(of_case).chain(whole).collect()
}

/// Runs the smoke test called `name`.
pub async fn run(gpu: &Gpu, name: &str) -> Result<()> {
    match name.split_once('_').unwrap_or_default() {
        ("once", case) => repeat(gpu, case, 1).await,
        ("tiles", case) => repeat(gpu, case, RUNS).await,
        ("stalls", case) => {
            let (gpu, counter) = gpu.with_stalls(3);
            repeat(&gpu, case, RUNS).await?;
            ensure!(gpu.download::<u32>(&counter, 4).await?[0] > 0, "the fallback never ran");
            Ok(())
        }
        ("whole", "operands_in_one_buffer") => whole::operands_in_one_buffer(gpu).await,
        ("whole", "collectives") => whole::collectives(gpu).await,
        ("whole", "branches") => whole::branches(gpu).await,
        ("whole", "self_check") => whole::self_check(gpu).await,
        ("whole", "lost_device") => whole::lost_device(gpu).await,
        _ => bail!("there is no test `{name}`"),
    }
}

/// Plans the registry's case `name` with its count on the GPU and guard words around its operands. Then runs it
/// `runs` times, on dirty outputs, and checks each result.
///
/// Between those runs the plan also runs on garbage. Otherwise a race could read a stale word from the previous run,
/// which would happen to be right.
async fn repeat(gpu: &Gpu, name: &str, runs: usize) -> Result<()> {
    let case = upsweep_registry::case(name)?;
    let size = Size::dirty(case.test_len, case.test_len - 77);
    let workload = (case.workload)(size);
    let placed = Placed::new(gpu, &workload, &[], Placement::Guarded);
    let count = gpu.buffer(&[workload.count(size)]);
    let count = Some(upsweep_scan::Count::gpu(&count, 0));
    let plan = (workload.plan)(&Setup { count, ..placed.setup() })?.plan;
    for run in 0..runs {
        if run > 0 {
            placed.scramble(run as u64);
            gpu.run_all(&[&plan]);
        }
        placed.reset(&workload, size.blank);
        gpu.run_all(&[&plan]);
        placed.check(&workload).await?;
    }
    Ok(())
}
