//! What a self-check found.

use std::fmt;

use crate::{Error, Path, wgpu};

/// A device, and how each primitive did on it. `Display` gives the text for a bug ticket.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// The adapter and its driver.
    pub adapter: wgpu::AdapterInfo,
    /// The device's features.
    pub features: wgpu::Features,
    /// The device's limits.
    pub limits: wgpu::Limits,
    /// The path that was checked.
    pub path: Path,
    /// One for each primitive.
    pub checks: Vec<Check>,
}

/// How one primitive did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The primitive.
    pub name: &'static str,
    /// Whether it agreed with the CPU.
    pub result: Result<(), Failure>,
}

/// Why a [`Check`] failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The primitive did not run.
    #[error(transparent)]
    Error(#[from] Error),
    /// It ran and gave a wrong result. The text names the first difference.
    #[error("wrong result: {0}")]
    WrongResult(String),
}

impl Report {
    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.checks.iter().all(|check| check.result.is_ok())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { adapter, features, limits, path, checks } = self;
        let verdict = if self.passed() { "passed" } else { "FAILED" };
        writeln!(out, "Upsweep {} self-check: {verdict}", env!("CARGO_PKG_VERSION"))?;
        // Browsers keep the names to themselves.
        let known = |text: String| if text.trim().is_empty() { "unknown".into() } else { text };
        let (name, ids) = (known(adapter.name.clone()), (adapter.vendor, adapter.device));
        writeln!(out, "adapter: {name} ({:?}, {:04x}:{:04x})", adapter.device_type, ids.0, ids.1)?;
        let driver = known(format!("{} {}", adapter.driver, adapter.driver_info));
        writeln!(out, "driver: {driver} on {}", adapter.backend)?;
        writeln!(out, "subgroups: {} to {}", adapter.subgroup_min_size, adapter.subgroup_max_size)?;
        if features.is_empty() {
            writeln!(out, "features: none")?;
        } else {
            writeln!(out, "features: {features}")?;
        }
        writeln!(out, "limits:")?;
        macro_rules! write_limits {
            ($($limit:ident),*) => {$(writeln!(out, "  {}: {}", stringify!($limit), limits.$limit)?;)*};
        }
        write_limits!(
            max_buffer_size,
            max_storage_buffer_binding_size,
            max_storage_buffers_per_shader_stage,
            max_compute_invocations_per_workgroup,
            max_compute_workgroup_storage_size,
            max_compute_workgroups_per_dimension,
            min_storage_buffer_offset_alignment
        );
        write!(out, "path: {path}")?;
        checks.iter().try_for_each(|Check { name, result }| match result {
            Ok(()) => write!(out, "\n{name}: ok"),
            Err(failure) => write!(out, "\n{name}: {failure}"),
        })
    }
}
