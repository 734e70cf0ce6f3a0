//! Makes sure of a GPU adapter, with Mesa's software driver lavapipe as the last resort.

use std::env;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure as check};
use serde_json::json;

use super::packages::{SystemPackages, conda_into, debian_libraries, has_conda};
use crate::cargo::Program;
use crate::process::{Environment, Run};

const LAVAPIPE: SystemPackages = SystemPackages {
    what: "lavapipe",
    apt: "mesa-vulkan-drivers libvulkan1",
    dnf: "mesa-vulkan-drivers vulkan-loader",
    pacman: "vulkan-swrast vulkan-icd-loader",
};

const FROM_CONDA: &[&str] = &["mesa-lavapipe", "libvulkan-loader"];

/// The program that prints the adapter that wgpu picks.
pub(crate) struct Probe(PathBuf);

impl Probe {
    /// Builds it as `like` is built, so that wgpu is not built again.
    pub(crate) fn build(like: Program<'_>) -> Result<Self> {
        Program { name: "adapter", ..like }.build().map(Self)
    }

    /// A line about the adapter in `environment`, if there is one.
    pub(crate) fn adapter(&self, environment: &Environment) -> Option<String> {
        let output = Command::new(&self.0).envs(environment.clone()).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// The environment in which `program` finds an adapter.
pub(crate) fn ensure(program: Program<'_>) -> Result<Environment> {
    let probe = Probe::build(program)?;
    if probe.adapter(&Vec::new()).is_some() {
        return Ok(Vec::new());
    }
    eprintln!("No GPU adapter was found, so this runs on lavapipe, a software driver.");
    quickest_lavapipe(&probe)
}

/// conda-forge's where that can be had, since it compiles in 60% of the time that Debian 12's takes.
pub(crate) fn quickest_lavapipe(probe: &Probe) -> Result<Environment> {
    let recent = (cfg!(target_os = "linux") && has_conda()).then(recent_lavapipe);
    let recent = recent.and_then(Result::ok).filter(|it| probe.adapter(it).is_some());
    recent.map_or_else(|| lavapipe(probe), Ok)
}

/// Builds `program`, makes sure of an adapter, and runs it in the user's folder.
pub(crate) fn run(program: Program<'_>, arguments: &[OsString]) -> Result<()> {
    let mut command = Command::new(program.build()?);
    if !arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
        command.envs(ensure(program)?);
    }
    command.args(arguments).run()
}

/// The environment that selects the system's version of lavapipe, which is fetched if need be.
pub(crate) fn lavapipe(probe: &Probe) -> Result<Environment> {
    check!(cfg!(target_os = "linux"), "lavapipe is fetched only on Linux: install a GPU driver");
    let unpacked = super::folder("lavapipe");
    let find = || {
        let system = [debian_libraries(Path::new("/")), "/usr/lib64".into(), "/usr/lib".into()];
        let mut folders = system
            .map(|folder| (folder, false))
            .into_iter()
            .chain([(debian_libraries(&unpacked), true)]);
        folders.find_map(|(folder, is_fetched)| {
            let mut environment = select_driver(&folder.join("libvulkan_lvp.so")).ok()?;
            environment.extend(is_fetched.then(|| with_libraries(&folder)));
            probe.adapter(&environment).map(|_| environment)
        })
    };
    if let Some(environment) = find() {
        return Ok(environment);
    }
    eprintln!("Fetching lavapipe into {}.", super::folder("").display());
    let fetched = LAVAPIPE.unpack_into(&unpacked, None);
    match fetched.and_then(|()| find().context("the fetched driver does not load")) {
        Ok(environment) => return Ok(environment),
        Err(error) => eprintln!("It could not be unpacked there: {error:#}."),
    }
    LAVAPIPE.install()?;
    find().context("lavapipe is installed, but wgpu finds no adapter")
}

/// The environment that selects conda-forge's lavapipe, which is newer than Debian's.
pub(crate) fn recent_lavapipe() -> Result<Environment> {
    let folder = super::folder("lavapipe-recent");
    conda_into(&folder, FROM_CONDA)?;
    let libraries = folder.join("lib");
    let mut environment = select_driver(&libraries.join("libvulkan_lvp.so"))?;
    environment.push(with_libraries(&libraries));
    Ok(environment)
}

/// The environment in which the Vulkan driver `library` is the only one.
pub(crate) fn select_driver(library: &Path) -> Result<Environment> {
    check!(library.exists(), "there is no {}", library.display());
    // A package's own manifest names the place where it would have been installed. Ours is written
    // once for each library, as another step may be reading it.
    let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(library);
    let manifest = super::folder("drivers").join(format!("{name:016x}.json"));
    if !manifest.exists() {
        let driver = json!({ "library_path": library, "api_version": "1.3.0" });
        std::fs::create_dir_all(super::folder("drivers"))?;
        std::fs::write(
            &manifest,
            json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string(),
        )?;
    }
    Ok(vec![
        ("VK_DRIVER_FILES", manifest.clone().into()),
        ("VK_ICD_FILENAMES", manifest.into()),
        ("WGPU_BACKEND", "vulkan".into()),
    ])
}

/// Puts `folder` first among the places of shared libraries.
pub(crate) fn with_libraries(folder: &Path) -> (&'static str, OsString) {
    let mut path = folder.as_os_str().to_owned();
    if let Some(rest) = env::var_os("LD_LIBRARY_PATH").filter(|rest| !rest.is_empty()) {
        path.extend([":".as_ref(), rest.as_os_str()]);
    }
    ("LD_LIBRARY_PATH", path)
}
