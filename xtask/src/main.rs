//! Upsweep's commands. Each is a file in `commands`; `tools` finds or fetches what they need.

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

use clap::Parser;

/// Makes a subcommand of each module.
macro_rules! commands {
    ($($command:ident => $module:ident,)*) => {
        #[derive(Parser)]
        #[command(bin_name = "cargo xtask", about = "Builds, runs and checks Upsweep")]
        enum Command {
            $($command(commands::$module::Args),)*
        }

        fn run(arguments: impl Iterator<Item = OsString>) -> anyhow::Result<()> {
            match Command::parse_from(["xtask".into()].into_iter().chain(arguments)) {
                $(Command::$command(args) => commands::$module::run(args),)*
            }
        }
    };
}

commands! {
    Demo => demo,
    Example => example,
    Bench => bench,
    Cases => cases,
    BvhStats => bvh_stats,
    Test => test,
    TestWeb => test_web,
    ValidateShaders => validate_shaders,
    ShaderStats => shader_stats,
    Web => web,
    Npm => npm,
    Lint => lint,
    PublicApi => public_api,
    CheckPackages => check_packages,
    Ci => ci,
}

fn main() -> ExitCode {
    let arguments = env::args_os().skip(1);
    let result = match env::var_os(commands::public_api::AS_RUSTDOC) {
        Some(_) => commands::public_api::run_rustdoc(arguments),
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
