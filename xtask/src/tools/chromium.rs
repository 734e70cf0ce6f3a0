//! Finds and starts headless Chromium. Chromium also ships the software Vulkan driver SwiftShader, which the driver
//! matrix borrows.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::packages::{SystemPackages, is_root};

const CHROMIUM: SystemPackages =
    SystemPackages { what: "Chromium", apt: "chromium", dnf: "chromium", pacman: "chromium" };

const FLAGS: &[&str] = &[
    "--headless",
    "--enable-unsafe-webgpu",
    // A software driver may take longer to compile a kernel than the watchdog allows.
    "--disable-gpu-watchdog",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Further flags for Linux. There, headless WebGPU runs on SwiftShader, and drawing to a canvas loses the device
/// unless the rest of the browser runs on SwiftShader too.
const LINUX_FLAGS: &[&str] = &[
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--use-webgpu-adapter=swiftshader",
];

/// Returns the program that the variable `CHROMIUM` names, or else the one on the `PATH`. If there is neither,
/// Chromium is installed.
pub(crate) fn program() -> Result<PathBuf> {
    let names = ["google-chrome", "chromium", "chromium-browser"];
    let on_path = || names.iter().find_map(|name| which::which(name).ok());
    if let Some(program) = env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path) {
        return Ok(program);
    }
    CHROMIUM.install().context("no Chromium is on the PATH or in the variable CHROMIUM")?;
    on_path().context("Chromium is installed, but not on the PATH")
}

/// Returns the path of SwiftShader's library.
pub(crate) fn swiftshader() -> Result<PathBuf> {
    let beside = fs::canonicalize(program()?)?.with_file_name("");
    let folders =
        [&beside, Path::new("/usr/lib/chromium"), Path::new("/usr/lib64/chromium-browser")];
    let mut libraries = folders.iter().map(|folder| folder.join("libvk_swiftshader.so"));
    libraries.find(|library| library.exists()).context("this Chromium has no libvk_swiftshader.so")
}

/// Returns the command that starts Chromium with WebGPU turned on, and with its files in `profile`.
pub(crate) fn command(profile: &Path) -> Result<Command> {
    let mut command = Command::new(program()?);
    command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
    command.args(if cfg!(target_os = "linux") { LINUX_FLAGS } else { &[] });
    // Chromium refuses to start as root with its sandbox.
    command.args(is_root().then_some("--no-sandbox"));
    Ok(command)
}
