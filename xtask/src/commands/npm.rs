//! `cargo xtask npm`, which builds the npm package, and can then test it or time it as an installed dependency.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{Program, root};
use crate::npm::{Package, copy_files};
use crate::process::{Environment, Run};
use crate::tools::adapter::{self, Probe};
use crate::workspace::{case_files, files_in};

/// Build the npm package, and leave its tarball in target/npm
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Then install it outside the checkout, and test it in Node, Deno, three.js and three bundlers
    #[arg(long)]
    test: bool,
    /// With --test: run the conformance cases on the tuned path alone
    #[arg(long, requires = "test")]
    quick: bool,
    /// Then time it in Node beside PlayCanvas and luma.gl, warm and from a cold start, on its own sizes or these
    /// powers of two
    #[arg(long, value_name = "LOG2_N", num_args = 0.., value_parser = clap::value_parser!(u8).range(1..=26))]
    bench: Option<Vec<u8>>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let package = Package::build()?;
    println!("The package is {}", package.tarball.display());
    if args.test {
        test(&package, args.quick)?;
    }
    args.bench.map_or(Ok(()), |sizes| bench(&package, &sizes))
}

/// Runs the tests in `js/tests` with Node, in a copy of that folder in which the package is installed.
fn test(package: &Package, is_quick: bool) -> Result<()> {
    let user = package.install_in_copy_of("tests")?;
    let cases = user.path().join("cases");
    fs::create_dir_all(&cases)?;
    for (index, file) in case_files()?.iter().enumerate() {
        // The number keeps a file from `UPSWEEP_CASES` from replacing another of the same name.
        let name = format!("{index}-{}", file.file_name().unwrap_or_default().display());
        fs::copy(file, cases.join(name))?;
    }
    let tests =
        files_in(user.path())?.into_iter().filter(|it| it.to_string_lossy().ends_with(".test.js"));
    let mut node = Command::new("node");
    // Node must be forced to exit, because Dawn, its WebGPU implementation, keeps the process alive.
    node.args(["--test", "--test-force-exit", "--test-concurrency=2", "--test-reporter=spec"])
        .args(tests);
    node.env("PATHS", if is_quick { "tuned" } else { "portable,tuned" });
    node.current_dir(&user).envs(driver()?).run()
}

/// Runs the benchmark in `js/bench` with Node. Each of `sizes` is a base-2 logarithm.
fn bench(package: &Package, sizes: &[u8]) -> Result<()> {
    let user = package.install_in_copy_of("bench")?;
    copy_files([root().join("js/page/data.js")], user.path())?;
    let driver = driver()?;
    ["main.js", "first-result.js"].into_iter().try_for_each(|script| {
        let mut node = Command::new("node");
        node.arg(script).args(sizes.iter().map(u8::to_string));
        node.current_dir(&user).envs(driver.clone()).run()
    })
}

/// Selects the machine's GPU, or else the most recent lavapipe available, because Dawn refuses Debian 12's.
fn driver() -> Result<Environment> {
    let probe = Probe::build(Program::new("adapter"))?;
    match probe.adapter(&Vec::new()) {
        Some(name) if !name.contains("llvmpipe") => Ok(Vec::new()),
        _ => adapter::quickest_lavapipe(&probe),
    }
}
