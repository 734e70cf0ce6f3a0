//! Runs other programs.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};

/// Variables to add to a program's environment.
pub(crate) type Environment = Vec<(&'static str, OsString)>;

/// Ways to run a command that turn its failure into an error.
pub(crate) trait Run {
    /// Runs the command with its output going to this terminal.
    fn run(&mut self) -> Result<()>;
    /// Runs the command and returns its standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start `{}`", name(self)))?;
        ensure!(status.success(), "`{}` failed ({status})", name(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start `{}`", name(self)))?;
        ensure!(output.status.success(), "`{}` failed ({})", name(self), output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Returns the command that starts `program`. A Windows program is started through Wine on other systems.
pub(crate) fn command(program: &Path) -> Command {
    if cfg!(windows) || program.extension().is_none_or(|extension| extension != "exe") {
        return Command::new(program);
    }
    let mut wine = Command::new("wine");
    wine.arg(program);
    wine
}

fn name(command: &Command) -> String {
    let program = Path::new(command.get_program());
    program.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `program` is on the `PATH`.
pub(crate) fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Calls `work` on each of `items`, three at a time, and returns the results in any order. This speeds up tests
/// because a software driver compiles on only one thread for each device, so that a single test binary leaves cores
/// idle.
pub(crate) fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || items.get(next.fetch_add(1, Ordering::Relaxed));
    std::thread::scope(|scope| {
        let workers =
            [(); 3].map(|()| scope.spawn(|| Vec::from_iter(std::iter::from_fn(take).map(&work))));
        workers.into_iter().flat_map(|worker| worker.join().expect("no work panics")).collect()
    })
}
