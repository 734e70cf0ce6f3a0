//! `cargo xtask test`.

use anyhow::{Result, ensure};

use crate::cargo::{Program, cargo};
use crate::drivers::Driver;
use crate::process::{Run, side_by_side};
use crate::suite::Suite;
use crate::tools::adapter::{self, Probe};
use crate::{drivers, dx12};

/// Run every test, on both paths
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only the tests whose names contain one of these
    filters: Vec<String>,
    /// Run on lavapipe with 4, 8 and 16 lanes, with a false size and with 8 threads, on
    /// SwiftShader, and under the Vulkan validation layer
    #[arg(long, group = "variation")]
    matrix: bool,
    /// Build with the feature `wgpu-30`
    #[arg(long = "wgpu-30", group = "variation")]
    wgpu_30: bool,
    /// Run the tour and the demo through DX12: natively on Windows, and under Wine on Linux
    #[arg(long, conflicts_with = "variation")]
    dx12: bool,
    /// With --matrix or --wgpu-30: run only the tests that take every primitive through its paces
    #[arg(long, requires = "variation")]
    quick: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.matrix {
        return matrix(&args);
    }
    if args.dx12 {
        return dx12::run(&args.filters);
    }
    let environment = adapter::ensure(Program::new("adapter"))?;
    if args.wgpu_30 {
        let suite = Suite::build(match args.quick {
            // As an application on wgpu 30 builds it: with no wgpu 31 at all.
            true => "-p upsweep-integration --test integration --no-default-features -F wgpu-30",
            // The examples draw with wgpu 31, the benchmark is written for it too, and the
            // shader checks and the npm package use naga 31.
            false => {
                "--workspace --exclude upsweep --exclude upsweep-bench \
                 --exclude upsweep-shader-check --exclude upsweep-outline --exclude upsweep-planner \
                 -F upsweep-integration/wgpu-30"
            }
        })?;
        let quick = [
            "tuned::tiles",
            "portable::stalls",
            "faults::",
            "frames::",
            "instances::",
            "threads::",
            "unprobed::",
        ];
        let is_plain_quick = args.quick && args.filters.is_empty();
        let filters = if is_plain_quick { quick.map(Into::into).into() } else { args.filters };
        return suite.run("wgpu 30", &filters, &environment).map(drop);
    }
    let tests = Suite::build("--workspace")?.run_any("tests", &args.filters, &environment);
    let examples = cargo("test --workspace --doc --no-fail-fast --")
        .args(args.filters)
        .envs(environment)
        .run();
    tests.and(examples)
}

fn matrix(args: &Args) -> Result<()> {
    let probe = Probe::build(Program::new("adapter"))?;
    let suite = Suite::build(if args.quick {
        "--workspace --test integration --test memory"
    } else {
        "--workspace"
    })?;
    let drivers = drivers::all(&probe)?;
    let failure = |driver: &Driver| {
        let filters = match args.filters.is_empty() {
            true => driver.filters(args.quick),
            false => args.filters.clone(),
        };
        driver
            .run(&probe, &suite, &filters)
            .err()
            .map(|error| format!("{}: {error:#}", driver.name))
    };
    // The whole suite fills the cores by itself.
    let failed = if args.quick {
        side_by_side(&drivers, failure)
    } else {
        drivers.iter().map(failure).collect()
    };
    let failed: Vec<_> = failed.into_iter().flatten().collect();
    ensure!(failed.is_empty(), "tests failed on {}", failed.join("; "));
    Ok(())
}
