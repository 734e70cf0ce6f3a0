//! Cross-compiles for Windows on Linux, without Visual Studio. MinGW's import libraries stand in for those of the
//! Windows SDK, and `xtask/c/windows_start.c` stands in for Microsoft's start-up code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::compile_c;
use super::rust::{Toolchain, WINDOWS};
use super::wine::{self, mingw};
use crate::cargo::target;
use crate::process::Run;

/// The libraries that Rust's standard library links, each with MinGW's name for it.
const LIBRARIES: &[(&str, &str)] = &[
    ("advapi32", "advapi32"),
    ("bcrypt", "bcrypt"),
    ("dbghelp", "dbghelp"),
    ("kernel32", "kernel32"),
    ("msvcrt", "ucrtbase"),
    ("ntdll", "ntdll"),
    ("userenv", "userenv"),
    ("ws2_32", "ws2_32"),
    ("gcc", "gcc"),
];

/// The functions that MinGW's import libraries leave out, by the DLL that has them. They are the ones that a panic
/// needs, and the mathematical ones of which MinGW has its own versions.
const IMPORTS: &[(&str, &str)] = &[
    ("vcruntime140", "__CxxFrameHandler3 _CxxThrowException"),
    (
        "ucrtbase",
        "acos acosf asin asinf atan atanf atan2 atan2f ceil ceilf cos cosf cosh coshf exp expf floor \
         floorf fmod fmodf log logf log10 log10f pow powf sin sinf sinh sinhf tan tanf tanh tanhf",
    ),
];

/// Prepares the libraries that the linker needs, and returns the command `cargo ARGUMENTS` for the Windows target.
pub(crate) fn cargo(arguments: &str) -> Result<Command> {
    let folder = super::generated("windows-libraries")?;
    for (name, in_mingw) in LIBRARIES {
        let path = mingw("gcc")?.arg(format!("-print-file-name=lib{in_mingw}.a")).read()?;
        fs::copy(path.trim(), folder.join(format!("{name}.lib")))?;
    }
    for (library, names) in IMPORTS {
        let [list, import] = ["def", "lib"].map(|kind| format!("{library}.{kind}"));
        let names = names.replace(' ', "\n");
        fs::write(folder.join(&list), format!("LIBRARY {library}.dll\nEXPORTS\n{names}\n"))?;
        mingw("dlltool")?.args(["-d", &list, "-l", &import]).current_dir(&folder).run()?;
    }
    compile_c(mingw("gcc")?, "windows_start.c", &folder.join("start.obj"), "-c")?;

    let flags = [
        "-Clinker=rust-lld".to_owned(),
        format!("-Lnative={}", folder.display()),
        "-Clink-args=start.obj vcruntime140.lib ucrtbase.lib gcc.lib /stack:8388608".to_owned(),
    ];
    let mut cargo = Toolchain::for_target(WINDOWS)?.cargo(arguments)?;
    cargo.args(["--target", WINDOWS, "--target-dir"]).arg(target().join("other-toolchain"));
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(cargo)
}

/// Puts the DLLs that Wine lacks beside `program`, where it finds them: Microsoft's FXC and `bcryptprimitives.dll`.
pub(crate) fn copy_libraries_beside(program: &Path) -> Result<()> {
    let beside = |name: &str| -> PathBuf { program.with_file_name(name) };
    let fxc = "d3dcompiler_47.dll";
    fs::copy(wine::shader_compilers()?.join(fxc), beside(fxc))?;
    compile_c(mingw("gcc")?, "bcryptprimitives.c", &beside("bcryptprimitives.dll"), "-shared")
}
