//! [`Report`], the results of a self-check, and its text for a bug ticket.

use std::fmt;

use crate::{Error, Path, wgpu};

/// A description of a device, and the result of each check on it. `Display` gives the text for a bug ticket.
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
    /// The result of each check. Every primitive has at least one.
    pub checks: Vec<Check>,
}

/// The result of checking one primitive.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The name of what was checked, such as `"scan"`.
    pub name: &'static str,
    /// `Ok` if the GPU's result agreed with the CPU's.
    pub result: Result<(), Failure>,
}

/// Why a [`Check`] failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The primitive returned an error instead of a result.
    #[error(transparent)]
    Error(#[from] Error),
    /// The primitive gave a wrong result. The text describes the first difference.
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
        let outcome = if self.passed() { "passed" } else { "FAILED" };
        writeln!(out, "Upsweep {} self-check: {outcome}", env!("CARGO_PKG_VERSION"))?;
        // Browsers may hide the names of the adapter and the driver.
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
