//! Finds a GPU adapter for a program to run on. On a Linux machine without one, it fetches lavapipe, which is Mesa's
//! software Vulkan driver.
//!
//! A driver is selected by environment variables, so the functions here return an [`Environment`] for the caller to
//! give to its program. Two versions of lavapipe are in use. conda-forge's is recent, compiles faster and is
//! preferred. The system's needs no conda, and on Debian 12 it is old enough to have faults of its own, which the
//! driver matrix tests.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure as check};
use serde_json::json;

use super::cache;
use super::packages::{SystemPackages, conda_environment, debian_libraries, has_conda};
use crate::cargo::Program;
use crate::process::{Environment, Run};

const LAVAPIPE: SystemPackages = SystemPackages {
    what: "lavapipe",
    apt: "mesa-vulkan-drivers libvulkan1",
    dnf: "mesa-vulkan-drivers vulkan-loader",
    pacman: "vulkan-swrast vulkan-icd-loader",
};

const FROM_CONDA: &[&str] = &["mesa-lavapipe", "libvulkan-loader"];

/// The variable that holds the options of lavapipe's compiler.
const COMPILER_OPTIONS: &str = "GALLIVM_PERF";
/// The variable that holds the width of lavapipe's vectors in bits. A subgroup has one lane for each 32 bits.
const VECTOR_WIDTH: &str = "LP_NATIVE_VECTOR_WIDTH";

/// The test kit's program `adapter`, which prints the adapter that wgpu picks.
pub(crate) struct Probe(PathBuf);

impl Probe {
    /// Builds the probe with the profile and the features of `like`, so that the two share one build of wgpu.
    pub(crate) fn build(like: Program<'_>) -> Result<Self> {
        Program { name: "adapter", ..like }.build().map(Self)
    }

    /// Returns a description of the adapter that a program finds in `environment`, or `None` if it finds none.
    pub(crate) fn adapter(&self, environment: &Environment) -> Option<String> {
        let output = Command::new(&self.0).envs(environment.clone()).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// Returns an environment in which `program` finds an adapter: the machine's own, or else lavapipe.
pub(crate) fn ensure(program: Program<'_>) -> Result<Environment> {
    let probe = Probe::build(program)?;
    let environment = match probe.adapter(&Vec::new()) {
        Some(adapter) if adapter.contains("llvmpipe") => lavapipe_settings(),
        Some(_) => Vec::new(),
        None => {
            eprintln!("No GPU adapter was found, so this runs on lavapipe, a software driver.");
            quickest_lavapipe(&probe)?
        }
    };
    // A release build is the benchmark, which should time optimized code.
    Ok(if program.release { optimized(environment) } else { environment })
}

/// Builds `program`, finds an adapter for it, and runs it in the user's current folder.
pub(crate) fn run(program: Program<'_>, arguments: &[OsString]) -> Result<()> {
    let mut command = Command::new(program.build()?);
    if !arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        command.envs(ensure(program)?);
    }
    command.args(arguments).run()
}

/// Selects conda-forge's lavapipe if that can be fetched, and otherwise the system's. conda-forge's compiles a kernel
/// in about 60% of the time that Debian 12's takes.
pub(crate) fn quickest_lavapipe(probe: &Probe) -> Result<Environment> {
    let recent = (cfg!(target_os = "linux") && has_conda()).then(recent_lavapipe);
    let recent = recent.and_then(Result::ok).filter(|it| probe.adapter(it).is_some());
    recent.map_or_else(|| lavapipe(probe), Ok)
}

/// Selects the distribution's version of lavapipe. If it is not installed, its Debian packages are unpacked into the
/// cache, and if that fails too, it is installed as a system package.
pub(crate) fn lavapipe(probe: &Probe) -> Result<Environment> {
    check!(cfg!(target_os = "linux"), "lavapipe is fetched only on Linux: install a GPU driver");
    let if_it_loads = |environment: Environment| probe.adapter(&environment).map(|_| environment);
    let installed = || {
        let folders = [debian_libraries(Path::new("/")), "/usr/lib64".into(), "/usr/lib".into()];
        folders.iter().find_map(|folder| if_it_loads(select_lavapipe(folder).ok()?))
    };
    if let Some(environment) = installed() {
        return Ok(environment);
    }
    let unpacked = LAVAPIPE.unpack("lavapipe", None).and_then(|folder| {
        let environment = select_fetched_lavapipe(&debian_libraries(&folder))?;
        if_it_loads(environment).with_context(|| format!("{} does not load", folder.display()))
    });
    unpacked.or_else(|error| {
        eprintln!("lavapipe cannot be used without installing it: {error:#}.");
        LAVAPIPE.install()?;
        installed().context("lavapipe is installed, but wgpu finds no adapter")
    })
}

/// Selects conda-forge's lavapipe, which is newer than Debian's, and fetches it if the cache lacks it.
pub(crate) fn recent_lavapipe() -> Result<Environment> {
    select_fetched_lavapipe(&conda_environment("lavapipe-recent", FROM_CONDA)?.join("lib"))
}

/// Selects a lavapipe whose dependencies lie beside it in `libraries`, where the system would not look for them.
fn select_fetched_lavapipe(libraries: &Path) -> Result<Environment> {
    Ok([select_lavapipe(libraries)?, vec![with_libraries(libraries)]].concat())
}

fn select_lavapipe(libraries: &Path) -> Result<Environment> {
    Ok([select_driver(&libraries.join("libvulkan_lvp.so"))?, lavapipe_settings()].concat())
}

/// Returns the variables that make lavapipe compile quickly, except those that the user has set.
///
/// The tests run many kernels on small inputs, so most of their time goes to compiling. LLVM's optimizer is therefore
/// turned off, and compiled kernels are kept in the cache. Mesa's cache key includes the compiler's options, so
/// optimized and unoptimized runs can share a folder.
fn lavapipe_settings() -> Environment {
    let width = env::var(VECTOR_WIDTH).unwrap_or("native".into());
    let mut settings = vec![(COMPILER_OPTIONS, "nopt".into()), shader_cache(&width)];
    settings.retain(|(name, _)| env::var_os(name).is_none());
    settings
}

/// Returns `environment` with lavapipe's optimizer left on, unless the user has turned it off.
pub(crate) fn optimized(mut environment: Environment) -> Environment {
    environment.retain(|(name, _)| *name != COMPILER_OPTIONS);
    environment
}

/// Returns the variables that make lavapipe report subgroups of `lanes` lanes.
pub(crate) fn with_lanes(lanes: u32) -> Environment {
    let width = (32 * lanes).to_string();
    vec![shader_cache(&width), (VECTOR_WIDTH, width.into())]
}

/// Names the folder for the kernels that lavapipe compiles for vectors of `width` bits. Each width needs its own,
/// because Mesa's cache key leaves the width out, and the cache would hand out code for another one.
fn shader_cache(width: &str) -> (&'static str, OsString) {
    ("MESA_SHADER_CACHE_DIR", cache::folder().join(format!("mesa-shaders-{width}")).into())
}

/// Returns the environment in which the Vulkan driver `library` is the only one.
pub(crate) fn select_driver(library: &Path) -> Result<Environment> {
    check!(library.exists(), "there is no {}", library.display());
    // Vulkan's loader finds a driver through a manifest. The manifest in an unpacked package names the place where
    // the driver would have been installed, so this writes one that names the place where it really is.
    let name = cache::fingerprint(&library.to_string_lossy());
    let manifest = super::generated("drivers")?.join(name + ".json");
    let driver = json!({ "library_path": library, "api_version": "1.3.0" });
    let contents = json!({ "file_format_version": "1.0.0", "ICD": driver });
    super::write_atomically(&manifest, &contents.to_string())?;
    Ok(vec![
        ("VK_DRIVER_FILES", manifest.clone().into()),
        // Older loaders know only this name.
        ("VK_ICD_FILENAMES", manifest.into()),
        ("WGPU_BACKEND", "vulkan".into()),
    ])
}

/// Returns the variable that puts `folder` first in the search path for shared libraries.
pub(crate) fn with_libraries(folder: &Path) -> (&'static str, OsString) {
    let mut path = folder.as_os_str().to_owned();
    if let Some(rest) = env::var_os("LD_LIBRARY_PATH").filter(|rest| !rest.is_empty()) {
        path.extend([":".as_ref(), rest.as_os_str()]);
    }
    ("LD_LIBRARY_PATH", path)
}
