//! `cargo xtask shader-stats`, which compiles kernels for AMD and Intel GPUs that the machine does not have.
//!
//! Mesa's AMD driver can be told which GPU to compile for. Its Intel driver cannot, so `xtask/c/absent_intel_gpu.c`
//! pretends to be one. `validate-shaders` writes each kernel's SPIR-V, and `xtask/c/pipeline_statistics.c` compiles
//! it and prints the driver's statistics.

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
    /// Show every variant whose entry point, files or constants contain this, instead of the main kernels
    filter: Option<String>,
}

const MESA: SystemPackages = SystemPackages {
    what: "Mesa and its headers",
    apt: "mesa-vulkan-drivers libvulkan1 libvulkan-dev libdrm-dev",
    dnf: "",
    pacman: "",
};

/// The suite that Mesa comes from on Debian 12, whose own Mesa is too old to compile for an absent Intel GPU.
const BACKPORTS: &str = "bookworm-backports";

/// The AMD GPUs to compile for, each with Mesa's name for its family.
const AMD: [(&str, &str); 2] = [("AMD Polaris", "polaris10"), ("AMD RDNA 2", "navi21")];
/// The Intel GPUs to compile for, each with its PCI id.
const INTEL: [(&str, &str); 2] = [("Intel Gen9", "3e92"), ("Intel Xe", "9a49")];

pub(crate) fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this needs Mesa's drivers for Linux");
    let release = std::fs::read_to_string("/etc/os-release")?;
    let mesa = MESA.unpack("mesa", release.contains("=bookworm").then_some(BACKPORTS))?;
    let libraries = debian_libraries(&mesa);
    let compiler = || {
        let mut compiler = Command::new("cc");
        compiler.arg("-I").arg(mesa.join("usr/include")).arg("-L").arg(&libraries);
        compiler.arg("-I").arg(mesa.join("usr/include/libdrm"));
        compiler
    };
    let built = tools::generated("shader-stats")?;
    let (program, absent_gpu) = (built.join("pipeline_statistics"), built.join("absent_gpu.so"));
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
