//! `cargo xtask validate-shaders` and `cargo xtask show-kernel`. The program in `crates/dev/shader-check` does the
//! work of both. This file only fetches the compilers that it is asked to use, and passes their paths to it.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{Forwarded, Program};
use crate::process::Run;
use crate::tools::wine::{self, Wine};
use crate::tools::{cache, webkit};

pub(crate) fn run(args: Forwarded) -> Result<()> {
    let arguments = args.arguments;
    let mut check = Command::new(Program::new("validate-shaders").build()?);
    check.arg("--hlsl-cache").arg(cache::folder().join("hlsl-passes")).args(&arguments);
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if has("--webkit") {
        check.arg("--wgslc").arg(webkit::compiler()?);
    }
    if cfg!(windows) || !has("--windows") {
        return check.run();
    }
    let wine = Wine::start(Vec::new())?;
    let host = wine::shader_compilers()?.join("hlsl_host.exe");
    check.arg("--hlsl-host").arg(host).envs(wine.environment.clone()).run()
}

/// Runs `cargo xtask show-kernel`. The validator's program does this too, because it already knows every variant.
pub(crate) fn show_kernel(args: Forwarded) -> Result<()> {
    let program = Program::new("validate-shaders").build()?;
    Command::new(program).arg("show-kernel").args(args.arguments).run()
}
