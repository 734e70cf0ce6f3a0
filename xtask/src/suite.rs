//! Test binaries, built once to be run on several drivers.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Result, ensure};

use crate::cargo::{cargo, executables};
use crate::process::{Environment, command, side_by_side};

/// The workspace's test binaries.
pub(crate) struct Suite(pub(crate) Vec<PathBuf>);

impl Suite {
    /// Builds those that the cargo options `selection` choose.
    pub(crate) fn build(selection: &str) -> Result<Self> {
        executables(&mut cargo(&format!("test --no-run {selection}")), true).map(Self)
    }

    /// Runs the tests that `filters` choose, each of which must choose one, and returns what they printed.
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

    /// The same, though the filters may choose none. Each binary's output is shown when it ends.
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
