//! `cargo xtask validate-shaders`.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{Forwarded, Program, target};
use crate::process::Run;
use crate::tools::compile_c;
use crate::tools::wine::{self, Wine};

pub(crate) fn run(args: Forwarded) -> Result<()> {
    let arguments = args.arguments;
    let mut check = Command::new(Program::new("validate-shaders").build()?);
    check.arg("--hlsl-cache").arg(target().join("hlsl-cache")).args(&arguments);
    if cfg!(windows) || !arguments.iter().any(|argument| argument == "--windows") {
        return check.run();
    }
    let wine = Wine::start(Vec::new())?;
    let host = wine::shader_compilers()?.join("hlsl_host.exe");
    compile_c(wine::mingw("gcc")?, "hlsl_host.c", &host, "")?;
    check.arg("--hlsl-host").arg(host).envs(wine.environment.clone()).run()
}
