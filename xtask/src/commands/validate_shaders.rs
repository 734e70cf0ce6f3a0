//! `cargo xtask validate-shaders`.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{Forwarded, Program, target};
use crate::process::Run;
use crate::tools::wine::{self, Wine};
use crate::tools::{compile_c, webkit};

pub(crate) fn run(args: Forwarded) -> Result<()> {
    let arguments = args.arguments;
    let mut check = Command::new(Program::new("validate-shaders").build()?);
    check.arg("--hlsl-cache").arg(target().join("hlsl-cache")).args(&arguments);
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if has("--webkit") {
        check.arg("--wgslc").arg(webkit::compiler()?);
    }
    if cfg!(windows) || !has("--windows") {
        return check.run();
    }
    let wine = Wine::start(Vec::new())?;
    let host = wine::shader_compilers()?.join("hlsl_host.exe");
    compile_c(wine::mingw("gcc")?, "hlsl_host.c", &host, "")?;
    check.arg("--hlsl-host").arg(host).envs(wine.environment.clone()).run()
}

/// `cargo xtask show-kernel`, which the same program answers because it knows every variant.
pub(crate) fn show_kernel(args: Forwarded) -> Result<()> {
    let program = Program::new("validate-shaders").build()?;
    Command::new(program).arg("show-kernel").args(args.arguments).run()
}
