//! Finds and starts headless Firefox.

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
    // The remaining preferences keep Firefox off the network, and turn off its first-run pages.
    ("network.dns.disabled", "true"),
    ("network.proxy.type", "0"),
    ("network.captive-portal-service.enabled", "false"),
    ("network.connectivity-service.enabled", "false"),
    ("datareporting.policy.dataSubmissionEnabled", "false"),
    ("termsofuse.bypassNotification", "true"),
    ("browser.aboutwelcome.enabled", "false"),
    ("browser.shell.checkDefaultBrowser", "false"),
];

/// Returns the program that the variable `FIREFOX` names, or else the one on the `PATH`. If there is neither, Firefox
/// is installed.
pub(crate) fn program() -> Result<PathBuf> {
    env::var_os("FIREFOX").map_or_else(|| FIREFOX.provide("firefox"), |program| Ok(program.into()))
}

/// Turns WebGPU on in `profile`, and returns the command that starts Firefox with that profile.
pub(crate) fn command(profile: &Path) -> Result<Command> {
    let lines = PREFERENCES.iter().map(|(name, value)| format!("user_pref({name:?}, {value});\n"));
    fs::write(profile.join("user.js"), lines.collect::<String>())?;
    let mut command = Command::new(program()?);
    command.args(["--headless", "--no-remote", "--profile"]).arg(profile);
    Ok(command)
}
