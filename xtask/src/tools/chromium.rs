//! Headless Chromium, which also brings the software driver SwiftShader.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;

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

/// The program that `CHROMIUM` names, or the one on the `PATH`, which is installed if need be.
pub(crate) fn program() -> Result<PathBuf> {
    let names = ["google-chrome", "chromium", "chromium-browser"];
    let on_path = || names.iter().find_map(|name| which::which(name).ok());
    if let Some(program) = env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path) {
        return Ok(program);
    }
    CHROMIUM.install().context("no Chromium is on the PATH or in the variable CHROMIUM")?;
    on_path().context("Chromium is installed, but not on the PATH")
}

/// SwiftShader's library.
pub(crate) fn swiftshader() -> Result<PathBuf> {
    let beside = fs::canonicalize(program()?)?.with_file_name("");
    let folders =
        [&beside, Path::new("/usr/lib/chromium"), Path::new("/usr/lib64/chromium-browser")];
    let mut libraries = folders.iter().map(|folder| folder.join("libvk_swiftshader.so"));
    libraries.find(|library| library.exists()).context("this Chromium has no libvk_swiftshader.so")
}

/// A browser with a profile of its own. Dropping it ends it.
pub(crate) struct Browser {
    process: Child,
    profile: TempDir,
}

impl Browser {
    /// Starts it on `address`.
    pub(crate) fn open(address: &str) -> Result<Self> {
        let profile = tempfile::tempdir()?;
        let log = File::create(profile.path().join("log"))?;
        let mut command = Command::new(program()?);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium refuses to start as root with its sandbox.
        command.args(is_root().then_some("--no-sandbox")).arg(address);
        let process = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        Ok(Self { process: process.context("cannot start Chromium")?, profile })
    }

    /// Whether it has ended by itself.
    pub(crate) fn has_ended(&mut self) -> Result<bool> {
        Ok(self.process.try_wait()?.is_some())
    }

    /// What it has printed.
    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.profile.path().join("log")).unwrap_or_default()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
