//! Builds test binaries once, and runs them directly. Unlike `cargo test`, this can run several binaries at the same
//! time, and can repeat them on several drivers.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::cargo::{cargo, executables};
use crate::process::{Environment, command, side_by_side};

/// The paths of some of the workspace's test binaries.
pub(crate) struct Suite(pub(crate) Vec<PathBuf>);

impl Suite {
    /// Builds the test binaries that the cargo options in `selection` choose.
    pub(crate) fn build(selection: &str) -> Result<Self> {
        executables(&mut cargo(&format!("test --no-run {selection}")), true).map(Self)
    }

    /// Runs the tests that match `filters`, and returns what they printed. Fails if a filter matches no test, so that
    /// renaming a test cannot silently drop it from CI.
    pub(crate) fn run(
        &self,
        title: &str,
        filters: &[String],
        environment: &Environment,
    ) -> Result<String> {
        let printed = self.run_any(title, filters, environment)?;
        let ran =
            |filter: &str| printed.lines().any(|it| it.starts_with("test ") && it.contains(filter));
        for filter in filters.iter().filter(|filter| !filter.starts_with("--")) {
            ensure!(ran(filter), "no test's name contains `{filter}`");
        }
        Ok(printed)
    }

    /// Runs the tests that match `filters`, even if there are none, and returns what they printed. Each binary's
    /// output is shown under `title` when that binary ends.
    pub(crate) fn run_any(
        &self,
        title: &str,
        filters: &[String],
        environment: &Environment,
    ) -> Result<String> {
        let outputs = side_by_side(&self.0, |binary| {
            let mut tests = command(binary);
            let output =
                tests.args(filters).envs(environment.clone()).stderr(Stdio::inherit()).output()?;
            let (name, printed) =
                (binary.file_name().unwrap_or_default(), String::from_utf8_lossy(&output.stdout));
            println!("== {title}: {}, {}{printed}", name.display(), output.status);
            Ok((printed.into_owned(), output.status.success()))
        });
        let outputs = outputs.into_iter().collect::<Result<Vec<_>>>()?;
        let failed = outputs.iter().filter(|it| !it.1).count();
        ensure!(failed == 0, "{failed} of {} test binaries failed", self.0.len());
        Ok(outputs.into_iter().map(|it| it.0).collect())
    }
}
