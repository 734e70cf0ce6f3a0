//! What a device can do, as plain data, and which path that selects.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::Error;
use crate::class::{self, Class};
use crate::dialect::Dialect;
use crate::hardware::{ANY_LANES, Hardware, Lanes, Vendor};
use crate::shader::Reader;
use crate::tuning::Tuning;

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
    pub class: Class,
    pub path: Path,
    /// Only those that a kernel may use: on the portable path, none.
    pub features: wgpu::Features,
    pub limits: wgpu::Limits,
    pub min_lanes: u32,
    pub max_lanes: u32,
    pub backend: wgpu::Backend,
    pub dialect: Dialect,
    pub vendor: Option<Vendor>,
    pub reader: Reader,
    /// Whether kernels are built with `stall/forced.wgsl`, and its period.
    pub stall_every: Option<u32>,
    /// Whether kernels are built with `lanes/stand_in.wgsl`.
    pub stand_in: Option<StandIn>,
    /// Tunings that take the place of the class's own, the latest last.
    pub(crate) retuned: Vec<Arc<dyn Any + Send + Sync>>,
}

/// Subgroups in software, for tests.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct StandIn {
    pub lanes: u32,
    /// Whether every call answers with noise.
    pub is_broken: bool,
}

impl Profile {
    /// Without `lanes`, the path is the portable one.
    pub(crate) fn of(device: &wgpu::Device, hardware: &Hardware, lanes: Option<Lanes>) -> Self {
        Self::new(hardware.backend, device.features(), device.limits(), hardware.vendor, lanes)
    }

    fn new(
        backend: wgpu::Backend,
        features: wgpu::Features,
        limits: wgpu::Limits,
        vendor: Option<Vendor>,
        lanes: Option<Lanes>,
    ) -> Self {
        Self::with_reader(Reader::NAGA, backend, features, limits, vendor, lanes)
    }

    /// A program that makes no profile but by this need not link naga's front end.
    pub(crate) fn with_reader(
        reader: Reader,
        backend: wgpu::Backend,
        features: wgpu::Features,
        limits: wgpu::Limits,
        vendor: Option<Vendor>,
        lanes: Option<Lanes>,
    ) -> Self {
        let lanes = lanes.filter(|_| features.contains(wgpu::Features::SUBGROUP));
        let tuned = lanes.as_ref().and_then(|lanes| class::tuned(&limits, *lanes.start(), vendor));
        let (path, usable) = match tuned {
            Some(_) => (Path::Tuned, USEFUL_FEATURES),
            None => (Path::Portable, wgpu::Features::empty()),
        };
        let (min_lanes, max_lanes) = lanes.unwrap_or(ANY_LANES).into_inner();
        Self {
            class: tuned.unwrap_or(class::portable(backend, vendor)),
            path,
            features: features & usable,
            limits,
            min_lanes,
            max_lanes,
            backend,
            dialect: Dialect::of(backend, &user_agent()),
            vendor,
            reader,
            stall_every: None,
            stand_in: None,
            retuned: Vec::new(),
        }
    }

    /// A Vulkan device for each class, with the least limits that select it, and then SwiftShader on each path.
    pub fn all() -> Vec<Self> {
        Self::all_on(wgpu::Backend::Vulkan)
    }

    /// The same on `backend`, where two of them may be of one class.
    pub fn all_on(backend: wgpu::Backend) -> Vec<Self> {
        // Only Vulkan and Metal have float atomics.
        let has_atomics = matches!(backend, wgpu::Backend::Vulkan | wgpu::Backend::Metal);
        let portable =
            |vendor| Self::new(backend, wgpu::Features::empty(), Default::default(), vendor, None);
        let stalling = Self { stall_every: Some(3), ..portable(None) };
        let mut profiles = vec![portable(None), stalling, portable(Some(Vendor::Intel))];
        for row in class::TUNED {
            let limits = wgpu::Limits {
                max_compute_workgroup_storage_size: row.workgroup_memory,
                max_compute_invocations_per_workgroup: row.threads,
                max_compute_workgroup_size_x: row.threads,
                ..Default::default()
            };
            let is_rich = has_atomics && row.vendor.is_some();
            let features = if is_rich { USEFUL_FEATURES } else { wgpu::Features::SUBGROUP };
            let lanes = row.vendor.map_or(row.min_lanes..=*ANY_LANES.end(), Vendor::lanes);
            profiles.push(Self::new(backend, features, limits, row.vendor, Some(lanes)));
        }
        if matches!(backend, wgpu::Backend::Vulkan | wgpu::Backend::BrowserWebGpu) {
            let rolling = |it: &Self| Self { vendor: Some(Vendor::SwiftShader), ..it.clone() };
            profiles.extend([&profiles[0], &profiles[profiles.len() - 1]].map(rolling));
        }
        profiles
    }

    /// A primitive's choices for this device.
    pub fn tuning<T: Tuning>(&self) -> T {
        let retuned = self.retuned.iter().rev().find_map(|tuning| tuning.downcast_ref().copied());
        retuned.unwrap_or_else(|| T::of(self.class))
    }

    /// Browsers want `enable subgroups;`, which naga rejects.
    pub fn is_web(&self) -> bool {
        self.backend == wgpu::Backend::BrowserWebGpu
    }

    /// Whether shaders may be compiled with fast math, as they are for Metal and DX12.
    pub fn has_fast_math(&self) -> bool {
        self.backend != wgpu::Backend::Vulkan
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

/// Outside a browser there is no user agent.
fn user_agent() -> String {
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return crate::browser::user_agent();
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    String::new()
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
