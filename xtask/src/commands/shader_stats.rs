//! `cargo xtask shader-stats`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cargo::Program;
use crate::process::{Environment, Run};
use crate::tools::adapter::{select_driver, with_libraries};
use crate::tools::packages::{SystemPackages, debian_libraries};
use crate::tools::{self, compile_c};

/// Print registers and spills from AMD's and Intel's compilers in Mesa; needs Debian, and no GPU
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Instead of the main kernels, all whose entry point, files or constants contain this
    filter: Option<String>,
}

const MESA: SystemPackages = SystemPackages {
    what: "Mesa and its headers",
    apt: "mesa-vulkan-drivers libvulkan1 libvulkan-dev libdrm-dev",
    dnf: "",
    pacman: "",
};

/// Debian 12's own Mesa is too old to compile for an absent Intel GPU.
const BACKPORTS: &str = "bookworm-backports";

const AMD: [(&str, &str); 2] = [("AMD Polaris", "polaris10"), ("AMD RDNA 2", "navi21")];
const INTEL: [(&str, &str); 2] = [("Intel Gen9", "3e92"), ("Intel Xe", "9a49")];

pub(crate) fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this needs Mesa's drivers for Linux");
    let mesa = tools::folder("mesa");
    if !mesa.exists() {
        let release = std::fs::read_to_string("/etc/os-release")?;
        MESA.unpack_into(&mesa, release.contains("=bookworm").then_some(BACKPORTS))?;
    }
    let libraries = debian_libraries(&mesa);
    let compiler = || {
        let mut compiler = Command::new("cc");
        compiler.arg("-I").arg(mesa.join("usr/include")).arg("-L").arg(&libraries);
        compiler.arg("-I").arg(mesa.join("usr/include/libdrm"));
        compiler
    };
    let (program, absent_gpu) = (mesa.join("pipeline_statistics"), mesa.join("absent_gpu.so"));
    compile_c(compiler(), "pipeline_statistics.c", &program, "-lvulkan")?;
    compile_c(compiler(), "absent_intel_gpu.c", &absent_gpu, "-shared -fPIC")?;

    let check = Program::new("validate-shaders").build()?;
    let print = |name: &str, option: &str, driver: &Path, gpu: Environment| {
        println!("\n### {name}\n");
        let mut check = Command::new(&check);
        check.args(&args.filter).arg(option).arg(&program).envs(select_driver(driver)?).envs(gpu);
        check.envs([with_libraries(&libraries)]).env("MESA_SHADER_CACHE_DISABLE", "true").run()
    };
    for (name, family) in AMD {
        let gpu = vec![("RADV_FORCE_FAMILY", family.into())];
        print(name, "--amd-statistics", &libraries.join("libvulkan_radeon.so"), gpu)?;
    }
    for (name, id) in INTEL {
        let gpu = vec![("UPSWEEP_INTEL_GPU", id.into()), ("LD_PRELOAD", absent_gpu.clone().into())];
        print(name, "--intel-statistics", &libraries.join("libvulkan_intel.so"), gpu)?;
    }
    Ok(())
}
