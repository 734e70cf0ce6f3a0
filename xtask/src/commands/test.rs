//! `cargo xtask test`, which runs the workspace's tests and doctests on the machine's GPU or on lavapipe. Its options
//! run them on the driver matrix of `drivers.rs`, with wgpu 30, or through DX12 instead.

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
    /// Run only the tests of this crate, such as `upsweep-scan`
    #[arg(short, long, value_name = "CRATE", conflicts_with_all = ["variation", "dx12"])]
    package: Option<String>,
    /// Run on lavapipe with 4, 8 and 16 lanes, with a false size and with 8 threads, on
    /// SwiftShader, and under the Vulkan validation layer
    #[arg(long, group = "variation")]
    matrix: bool,
    /// Build with the feature `wgpu-30`
    #[arg(long = "wgpu-30", group = "variation")]
    wgpu_30: bool,
    /// Run the smoke tests and the demo through DX12: natively on Windows, and under Wine on Linux
    #[arg(long, conflicts_with = "variation")]
    dx12: bool,
    /// With --matrix or --wgpu-30: run only a short selection of the integration tests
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
            // This builds the crates as an application on wgpu 30 does, with no wgpu 31 at all.
            true => "-p upsweep-integration --test integration --no-default-features -F wgpu-30",
            // The examples draw with wgpu 31, the benchmark is written for it too, and the
            // shader checks and the npm package use naga 31.
            false => {
                "--workspace --exclude upsweep --exclude upsweep-bench \
                 --exclude upsweep-shader-check --exclude upsweep-planner \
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
    if let Some(package) = &args.package {
        let mut tests = cargo("test --no-fail-fast --package");
        return tests.arg(package).arg("--").args(args.filters).envs(environment).run();
    }
    let tests = Suite::build("--workspace")?.run_any("tests", &args.filters, &environment);
    let examples = cargo("test --workspace --doc --no-fail-fast --")
        .args(args.filters)
        .envs(environment)
        .run();
    tests.and(examples)
}

/// Runs the tests on every driver of the matrix, and reports all the drivers that failed at the end.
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
    // The whole suite keeps every core busy by itself, so only quick runs try several drivers at once.
    let failed = if args.quick {
        side_by_side(&drivers, failure)
    } else {
        drivers.iter().map(failure).collect()
    };
    let failed: Vec<_> = failed.into_iter().flatten().collect();
    ensure!(failed.is_empty(), "tests failed on {}", failed.join("; "));
    Ok(())
}
