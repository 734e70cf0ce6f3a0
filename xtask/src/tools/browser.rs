//! A headless browser for the length of a test run.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// A browser with a profile of its own. Dropping it ends it.
pub(crate) struct Browser {
    process: Child,
    profile: TempDir,
}

impl Browser {
    /// Starts the command that `command` makes for an empty profile folder, on `address`.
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
