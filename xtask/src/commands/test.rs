//! `cargo xtask test`.

use anyhow::{Result, ensure};

use crate::cargo::{Program, cargo};
use crate::process::Run;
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
            // The examples draw with wgpu 31, the benchmark reads meshes through them, and the
            // shader checks call naga 31.
            false => {
                "--workspace --exclude upsweep-examples --exclude upsweep-bench \
                 --exclude upsweep-shader-check -F upsweep-integration/wgpu-30"
            }
        })?;
        let quick = ["portable::", "tuned::", "faults::", "instances::", "threads::", "unprobed::"];
        let is_plain_quick = args.quick && args.filters.is_empty();
        let filters = if is_plain_quick { quick.map(Into::into).into() } else { args.filters };
        return suite.run(&filters, &environment).map(drop);
    }
    cargo("test --workspace --no-fail-fast --").args(args.filters).envs(environment).run()
}

fn matrix(args: &Args) -> Result<()> {
    let probe = Probe::build(Program::new("adapter"))?;
    let suite = Suite::build(if args.quick {
        "--workspace --test integration --test memory"
    } else {
        "--workspace"
    })?;
    let mut failed = Vec::new();
    for driver in drivers::all(&probe)? {
        println!("\n== {}", driver.name);
        let filters = match args.filters.is_empty() {
            true => driver.filters(args.quick),
            false => args.filters.clone(),
        };
        if let Err(error) = driver.run(&probe, &suite, &filters) {
            eprintln!("error: {error:#}");
            failed.push(driver.name);
        }
    }
    ensure!(failed.is_empty(), "tests failed on {}", failed.join("; "));
    Ok(())
}
