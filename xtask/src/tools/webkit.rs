//! Builds `wgslc`, the WGSL compiler of Safari, from the distribution's source package of WebKitGTK.
//! WebKitGTK 2.50 has the compiler of Safari 26.0.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::cache;
use super::packages::{SystemPackages, download_source};
use crate::process::{Run, is_installed};
use crate::workspace::files_in;

const BUILD_TOOLS: SystemPackages = SystemPackages {
    what: "the tools that build WebKit",
    apt: "ruby cmake ninja-build libicu-dev clang-16 xz-utils",
    dnf: "ruby cmake ninja-build libicu-devel clang xz",
    pacman: "ruby cmake ninja icu clang xz",
};

/// WebKit's build options. JSCOnly is the port with the fewest dependencies. Optimization is low, because the time of
/// the build matters more than the speed of the compiler.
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

/// Returns the path of the compiler: the variable `WGSLC`, or else a copy in the cache. The copy is built on first
/// use, which takes several minutes.
pub(crate) fn compiler() -> Result<PathBuf> {
    if let Some(given) = env::var_os("WGSLC") {
        return Ok(given.into());
    }
    let compiler = cache::folder().join("wgslc");
    let _lock = cache::lock("wgslc")?;
    if !compiler.exists() {
        eprintln!("Building WebKit's WGSL compiler as {}, once.", compiler.display());
        build(&compiler).context("cannot build WebKit's WGSL compiler; `WGSLC` may name one")?;
    }
    Ok(compiler)
}

fn build(compiler: &Path) -> Result<()> {
    ensure!(is_installed("apt-get"), "its source comes from Debian or Ubuntu, and there is no apt");
    BUILD_TOOLS.install()?;
    // The folder has a fixed name, so that this build removes what an interrupted one has left.
    let scratch = cache::folder().join("wgslc-build");
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir(&scratch)?;
    let [source, built] = ["source", "build"].map(|name| scratch.join(name));

    download_source("webkit2gtk", &scratch)?;
    let is_upstream = |file: &PathBuf| file.to_string_lossy().ends_with(".orig.tar.xz");
    let archive = files_in(&scratch)?.into_iter().find(is_upstream);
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
    // The compiler is moved into place only when it is finished, so that an interrupted build is started again.
    fs::rename(built.join("bin/wgslc"), compiler)?;
    Ok(fs::remove_dir_all(scratch)?)
}

/// Cuts WebKit's build down to the compiler and its base library. This also raises the compiler's fixed limit of 16
/// KiB of workgroup memory, because the check with naga already compares each kernel with its own device's limit.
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
