//! Upsweep's commands. Each is a file in `commands`; `tools` finds or fetches what they need.

mod cargo;
mod process;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// Declares each command's module, which has a clap `Args` and `fn run(Args) -> Result<()>`.
macro_rules! commands {
    ($($command:ident => $module:ident,)*) => {
        mod commands {
            $(pub(crate) mod $module;)*
        }

        #[derive(Parser)]
        #[command(bin_name = "cargo xtask", about = "Builds, runs and checks Upsweep")]
        enum Command {
            $($command(commands::$module::Args),)*
        }

        fn run() -> anyhow::Result<()> {
            match Command::parse() {
                $(Command::$command(args) => commands::$module::run(args),)*
            }
        }
    };
}

commands! {
    Test => test,
    ValidateShaders => validate_shaders,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
