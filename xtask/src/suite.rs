//! Test binaries, built once to be run on several drivers.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::cargo::{cargo, executables};
use crate::process::{Environment, command};

/// The workspace's test binaries.
pub(crate) struct Suite(pub(crate) Vec<PathBuf>);

impl Suite {
    /// Builds those that the cargo options `selection` choose.
    pub(crate) fn build(selection: &str) -> Result<Self> {
        executables(&mut cargo(&format!("test --no-run {selection}")), true).map(Self)
    }

    /// Runs the tests that `filters` choose, and returns what they printed.
    pub(crate) fn run(&self, filters: &[String], environment: &Environment) -> Result<String> {
        let (mut printed, mut failed) = (String::new(), 0);
        for binary in &self.0 {
            let mut tests = command(binary);
            tests.args(filters).envs(environment.clone()).stdout(Stdio::piped());
            let mut tests = tests.spawn()?;
            for line in BufReader::new(tests.stdout.take().expect("a pipe")).split(b'\n') {
                let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
                print!("{line}");
                printed += &line;
            }
            failed += usize::from(!tests.wait()?.success());
        }
        ensure!(failed == 0, "{failed} of {} test binaries failed", self.0.len());
        let ran =
            |filter: &str| printed.lines().any(|it| it.starts_with("test ") && it.contains(filter));
        for filter in filters.iter().filter(|filter| !filter.starts_with("--")) {
            ensure!(ran(filter), "no test's name contains `{filter}`");
        }
        Ok(printed)
    }
}
