//! Upsweep's commands, which are run as `cargo xtask COMMAND`.
//!
//! This file parses the command line. Most commands are a file in `commands`, and `tools` finds or fetches the
//! programs and drivers that they need. The other modules hold what several commands share. `docs/testing.md` says
//! what each check covers.

mod cargo;
mod commands;
mod drivers;
mod dx12;
mod npm;
mod process;
mod site;
mod suite;
mod tools;
mod wasm;
mod workspace;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use cargo::{Forwarded, Program};
use clap::Parser;
use commands::*;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, runs and checks Upsweep")]
enum Command {
    /// Thin a point cloud on the GPU: sort, scan and scatter in one submit
    Demo(Forwarded),
    /// Run one of the programs in crates/upsweep/examples; without a name, list them
    Example(Forwarded),
    /// Time the primitives, and compare them with CUB, PyTorch and other wgpu crates
    Bench(Forwarded),
    /// Run files of conformance cases through the public API, on both paths
    Cases(Forwarded),
    /// Report the quality and the faults of a bounding volume hierarchy in a file
    BvhStats(Forwarded),
    Test(test::Args),
    TestWeb(test_web::Args),
    /// Check every shader variant with naga and Tint, with WebKit's compiler, or with FXC and DXC; needs no GPU
    ValidateShaders(Forwarded),
    /// Print the composed WGSL of one kernel; without a name, list the kernels
    ShowKernel(Forwarded),
    ShaderStats(shader_stats::Args),
    Web(web::Args),
    Npm(commands::npm::Args),
    Lint(lint::Args),
    PublicApi(public_api::Args),
    CheckPackages(check_packages::Args),
    Ci(ci::Args),
}

/// Runs the command that `arguments` name. The `ci` command calls this again for each of its steps.
fn run(arguments: impl Iterator<Item = OsString>) -> anyhow::Result<()> {
    let start = |name, args: Forwarded| tools::adapter::run(Program::new(name), &args.arguments);
    match Command::parse_from(["xtask".into()].into_iter().chain(arguments)) {
        Command::Demo(args) => example::start("demo", &args.arguments),
        Command::Cases(args) => start("upsweep-cases", args),
        Command::BvhStats(args) => example::start("bvh-stats", &args.arguments),
        Command::Example(args) => example::run(args),
        Command::Bench(args) => bench::run(args),
        Command::ValidateShaders(args) => validate_shaders::run(args),
        Command::ShowKernel(args) => validate_shaders::show_kernel(args),
        Command::Test(args) => test::run(args),
        Command::TestWeb(args) => test_web::run(args),
        Command::ShaderStats(args) => shader_stats::run(args),
        Command::Web(args) => web::run(args),
        Command::Npm(args) => commands::npm::run(args),
        Command::Lint(args) => lint::run(args),
        Command::PublicApi(args) => public_api::run(args),
        Command::CheckPackages(args) => check_packages::run(args),
        Command::Ci(args) => ci::run(args),
    }
}

fn main() -> ExitCode {
    let arguments = env::args_os().skip(1);
    let result = match env::var_os(public_api::AS_RUSTDOC) {
        Some(_) => public_api::run_rustdoc(arguments),
        None => run(arguments),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
