//! Headless Firefox.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::packages::SystemPackages;

const FIREFOX: SystemPackages =
    SystemPackages { what: "Firefox", apt: "firefox-esr", dnf: "firefox", pacman: "firefox" };

const PREFERENCES: &[(&str, &str)] = &[
    ("dom.webgpu.enabled", "true"),
    ("gfx.webgpu.ignore-blocklist", "true"),
    // No name is looked up, and nothing is fetched in the background.
    ("network.dns.disabled", "true"),
    ("network.proxy.type", "0"),
    ("network.captive-portal-service.enabled", "false"),
    ("network.connectivity-service.enabled", "false"),
    ("datareporting.policy.dataSubmissionEnabled", "false"),
    ("termsofuse.bypassNotification", "true"),
    ("browser.aboutwelcome.enabled", "false"),
    ("browser.shell.checkDefaultBrowser", "false"),
];

/// The program that `FIREFOX` names, or the one on the `PATH`, which is installed if need be.
pub(crate) fn program() -> Result<PathBuf> {
    env::var_os("FIREFOX").map_or_else(|| FIREFOX.provide("firefox"), |program| Ok(program.into()))
}

/// Firefox with WebGPU turned on in `profile`.
pub(crate) fn command(profile: &Path) -> Result<Command> {
    let lines = PREFERENCES.iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
    fs::write(profile.join("user.js"), lines.collect::<String>())?;
    let mut command = Command::new(program()?);
    command.args(["--headless", "--no-remote", "--profile"]).arg(profile);
    Ok(command)
}
