//! Keeps a headless browser running for the length of a test run. `chromium.rs` and `firefox.rs` give the command
//! lines.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// A running browser with a temporary profile. The browser is stopped when this value is dropped.
pub(crate) struct Browser {
    process: Child,
    profile: TempDir,
}

impl Browser {
    /// Opens `address` in a new browser. `command` is given an empty profile folder, and returns the command that
    /// starts the browser with it.
    pub(crate) fn open(
        command: impl FnOnce(&Path) -> Result<Command>,
        address: &str,
    ) -> Result<Self> {
        let profile = tempfile::tempdir()?;
        let log = File::create(profile.path().join("log"))?;
        let mut command = command(profile.path())?;
        command.arg(address).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        Ok(Self { process: command.spawn().context("cannot start the browser")?, profile })
    }

    /// Returns whether the browser has exited by itself.
    pub(crate) fn has_ended(&mut self) -> Result<bool> {
        Ok(self.process.try_wait()?.is_some())
    }

    /// Returns what the browser has printed so far.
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
