//! Builds `wgslc`, the WGSL compiler of Safari, from the distribution's source package of WebKitGTK.
//! WebKitGTK 2.50 has the compiler of Safari 26.0.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::packages::{SystemPackages, download_source};
use crate::process::{Run, is_installed};
use crate::workspace::files_in;

const BUILD_TOOLS: SystemPackages = SystemPackages {
    what: "the tools that build WebKit",
    apt: "ruby cmake ninja-build libicu-dev clang-16 xz-utils",
    dnf: "ruby cmake ninja-build libicu-devel clang xz",
    pacman: "ruby cmake ninja icu clang xz",
};

/// JSCOnly is the port with the fewest dependencies. The compiler's own speed hardly matters.
const CMAKE_OPTIONS: &[&str] = &[
    "-GNinja",
    "-DPORT=JSCOnly",
    "-DUSE_SYSTEM_MALLOC=ON",
    "-DENABLE_STATIC_JSC=ON",
    "-DENABLE_TOOLS=OFF",
    "-DENABLE_API_TESTS=OFF",
    "-DCMAKE_C_COMPILER=clang-16",
    "-DCMAKE_CXX_COMPILER=clang++-16",
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG -w",
];

/// The path of the compiler: the variable `WGSLC`, or else one that is built on first use. The build takes
/// minutes, so it is kept in the user's cache, where every checkout finds it.
pub(crate) fn compiler() -> Result<PathBuf> {
    if let Some(given) = env::var_os("WGSLC") {
        return Ok(given.into());
    }
    let compiler = super::user_cache()?.join("wgslc");
    if !compiler.exists() {
        eprintln!("Building WebKit's WGSL compiler as {}, once.", compiler.display());
        build(&compiler).context("cannot build WebKit's WGSL compiler; `WGSLC` may name one")?;
    }
    Ok(compiler)
}

fn build(compiler: &Path) -> Result<()> {
    ensure!(is_installed("apt-get"), "its source comes from Debian or Ubuntu, and there is no apt");
    BUILD_TOOLS.install()?;
    let scratch = tempfile::tempdir_in(super::user_cache()?)?;
    let [source, built] = ["source", "build"].map(|name| scratch.path().join(name));

    download_source("webkit2gtk", scratch.path())?;
    let is_upstream = |file: &PathBuf| file.to_string_lossy().ends_with(".orig.tar.xz");
    let archive = files_in(scratch.path())?.into_iter().find(is_upstream);
    let archive = archive.context("the source package has no upstream archive")?;
    eprintln!("Its source is {}.", archive.file_name().unwrap_or_default().to_string_lossy());
    fs::create_dir(&source)?;
    Command::new("tar")
        .args(["--strip-components=1", "-xf"])
        .arg(archive)
        .current_dir(&source)
        .run()?;
    keep_only_the_compiler(&source.join("Source"))?;

    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(&source).arg("-B").arg(&built).args(CMAKE_OPTIONS).read()?;
    Command::new("ninja").args(["--quiet", "-C"]).arg(&built).arg("wgslc").run()?;
    // The rename comes last, so that an interrupted build is never taken for a whole one.
    Ok(fs::rename(built.join("bin/wgslc"), compiler)?)
}

/// Cuts WebKit's build down to the compiler and its base library. It also lifts the compiler's fixed limit of
/// 16 KiB of workgroup memory, since the check with naga holds each kernel to its own device's limit.
fn keep_only_the_compiler(source: &Path) -> Result<()> {
    fs::write(source.join("CMakeLists.txt"), "add_subdirectory(WTF)\nadd_subdirectory(WebGPU)\n")?;
    for (file, old, new) in [
        ("CMakeLists.txt", "FRAMEWORKS WTF bmalloc", "FRAMEWORKS WTF"),
        ("WGSL.h", "WorkgroupVariablesSize = 16384", "WorkgroupVariablesSize = 65536"),
    ] {
        let file = source.join("WebGPU/WGSL").join(file);
        fs::write(&file, fs::read_to_string(&file)?.replace(old, new))?;
    }
    Ok(())
}
