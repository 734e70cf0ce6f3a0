//! What a device can do, as plain data, and which path that selects.

use std::fmt;

use crate::Error;
use crate::tuning::{self, Tuning};

/// The family of kernels that runs on a device. Both give the same results, float rounding apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// Needs no optional feature and only `Limits::default()`.
    Portable,
    /// Uses subgroups and 32 KiB or more of workgroup memory; see [`requirements`].
    Tuned,
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Portable => "portable",
            Self::Tuned => "tuned",
        })
    }
}

/// What to put in a `wgpu::DeviceDescriptor` to get the most out of an adapter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Requirements {
    /// For `required_features`.
    pub features: wgpu::Features,
    /// For `required_limits`: the defaults, with the ones that Upsweep uses raised.
    pub limits: wgpu::Limits,
}

const USEFUL_FEATURES: wgpu::Features =
    wgpu::Features::SUBGROUP.union(wgpu::Features::SHADER_FLOAT32_ATOMIC);

/// The features and limits that turn on the tuned path and the largest inputs, as far as `adapter`
/// has them. None of them is needed for a correct result.
///
/// ```
/// # use upsweep_kernels::{requirements, wgpu};
/// # pollster::block_on(async {
/// let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
/// let wanted = requirements(&adapter);
/// let (device, queue) = adapter
///     .request_device(&wgpu::DeviceDescriptor {
///         required_features: wanted.features,
///         required_limits: wanted.limits,
///         ..Default::default()
///     })
///     .await?;
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
pub fn requirements(adapter: &wgpu::Adapter) -> Requirements {
    let best = adapter.limits();
    let limits = wgpu::Limits {
        max_buffer_size: best.max_buffer_size,
        max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
        max_compute_workgroup_storage_size: best.max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup: best.max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x: best.max_compute_workgroup_size_x,
        min_storage_buffer_offset_alignment: best.min_storage_buffer_offset_alignment,
        ..wgpu::Limits::default().or_worse_values_from(&best)
    };
    Requirements { features: adapter.features() & USEFUL_FEATURES, limits }
}

/// Everything about a device that shapes a kernel.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Profile {
    pub name: &'static str,
    pub path: Path,
    /// Only those that a kernel may use: on the portable path, none.
    pub features: wgpu::Features,
    pub limits: wgpu::Limits,
    pub min_lanes: u32,
    pub max_lanes: u32,
    pub tuning: Tuning,
    /// Browsers want `enable subgroups;`, which naga rejects.
    pub web: bool,
    /// Whether kernels are built with `stall_forced.wgsl`, and its period.
    pub stall_every: Option<u32>,
}

impl Profile {
    pub(crate) fn of(device: &wgpu::Device, allow_tuned: bool) -> Self {
        let info = device.adapter_info();
        let lanes = (info.subgroup_min_size, info.subgroup_max_size);
        let features = device.features();
        let profile = Self::new(features, device.limits(), lanes, info.vendor, allow_tuned);
        Self { web: info.backend == wgpu::Backend::BrowserWebGpu, ..profile }
    }

    fn new(
        features: wgpu::Features,
        limits: wgpu::Limits,
        (min_lanes, max_lanes): (u32, u32),
        vendor: u32,
        allow_tuned: bool,
    ) -> Self {
        let has_subgroups = allow_tuned
            && features.contains(wgpu::Features::SUBGROUP)
            && (4..=max_lanes).contains(&min_lanes)
            && max_lanes <= 128;
        let tuned = has_subgroups.then(|| tuning::tuned(&limits, min_lanes, vendor)).flatten();
        let (path, usable) = match tuned {
            Some(_) => (Path::Tuned, USEFUL_FEATURES),
            None => (Path::Portable, wgpu::Features::empty()),
        };
        let (name, tuning) = tuned.unwrap_or(tuning::PORTABLE);
        let features = features & usable;
        Self {
            name,
            path,
            features,
            limits,
            min_lanes,
            max_lanes,
            tuning,
            web: false,
            stall_every: None,
        }
    }

    /// A device for each row of the tuning table, with the least limits that select the row.
    pub fn all() -> Vec<Self> {
        let portable =
            Self::new(wgpu::Features::empty(), wgpu::Limits::default(), (4, 128), 0, false);
        let mut profiles = vec![portable.clone(), Self { stall_every: Some(3), ..portable }];
        for row in tuning::TUNED {
            let limits = wgpu::Limits {
                max_compute_workgroup_storage_size: row.workgroup_memory,
                max_compute_invocations_per_workgroup: row.threads,
                max_compute_workgroup_size_x: row.threads,
                ..Default::default()
            };
            let (features, max_lanes) = match row.vendor {
                Some(_) => (USEFUL_FEATURES, row.min_lanes),
                None => (wgpu::Features::SUBGROUP, 128),
            };
            let lanes = (row.min_lanes, max_lanes);
            profiles.push(Self::new(features, limits, lanes, row.vendor.unwrap_or(0), true));
        }
        profiles
    }

    /// Bytes in the largest storage binding, kept low enough that `u32` byte offsets cover it.
    pub fn max_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(u32::MAX.into()) & !3
    }

    /// Where a storage binding may start.
    pub fn alignment(&self) -> u32 {
        self.limits.min_storage_buffer_offset_alignment
    }

    /// Workgroups in one dimension of a dispatch.
    pub fn max_workgroups(&self) -> u32 {
        self.limits.max_compute_workgroups_per_dimension
    }

    /// Refuses a device below the defaults that every kernel counts on.
    pub fn check(&self) -> Result<(), Error> {
        let defaults = wgpu::Limits::default();
        macro_rules! at_least_default {
            ($($limit:ident),*) => {$(
                let (needed, available) = (defaults.$limit.into(), self.limits.$limit.into());
                within_limit("device", stringify!($limit), needed, available)?;
            )*};
        }
        at_least_default!(
            max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x,
            max_compute_workgroup_storage_size,
            max_storage_buffers_per_shader_stage
        );
        Ok(())
    }
}

pub(crate) fn within_limit(
    argument: &'static str,
    limit: &'static str,
    needed: u64,
    available: u64,
) -> Result<(), Error> {
    if needed > available {
        return Err(Error::Limit { argument, limit, needed, available });
    }
    Ok(())
}
