//! `Profile`: what a device can do, as plain data, and the `Path` that follows from it.
//!
//! Planning looks only at the profile and never at the device. So plans can be laid out, and their shaders
//! validated, for devices that are not present.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::Error;
use crate::class::{self, Class};
use crate::dialect::Dialect;
use crate::error::within_limit;
use crate::hardware::{ANY_LANES, Failures, Hardware, Lanes, Probe, Vendor};
use crate::tuning::Tuning;
use crate::wgsl::Reader;

/// The family of kernels that runs on a device. The two paths may use different algorithms, but they give the same
/// results, apart from the rounding of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// The kernels that run everywhere. They need no optional feature, and only `Limits::default()`.
    Portable,
    /// Faster kernels that use subgroups and 32 KiB or more of workgroup memory. [`requirements`] says what to ask
    /// of an adapter to get them.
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

/// The features and limits to put in a `wgpu::DeviceDescriptor` so that Upsweep gets the most out of an adapter.
/// [`requirements`] returns them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Requirements {
    /// The value for `required_features`.
    pub features: wgpu::Features,
    /// The value for `required_limits`: wgpu's defaults, with those that Upsweep uses raised to what the adapter
    /// allows.
    pub limits: wgpu::Limits,
}

/// The optional features that a tuned kernel may use.
const USEFUL_FEATURES: wgpu::Features = wgpu::Features::SUBGROUP
    .union(wgpu::Features::SHADER_FLOAT32_ATOMIC)
    .union(wgpu::Features::SHADER_F64)
    .union(wgpu::Features::SHADER_INT64);

/// Returns the features and limits that enable the tuned path and the largest inputs, as far as `adapter` has them.
/// None of them is needed for a correct result.
///
/// ```
/// use upsweep_kernels::{requirements, wgpu};
///
/// async fn open(adapter: &wgpu::Adapter) -> Result<(wgpu::Device, wgpu::Queue), wgpu::RequestDeviceError> {
///     let wanted = requirements(adapter);
///     let descriptor = wgpu::DeviceDescriptor {
///         required_features: wanted.features,
///         required_limits: wanted.limits,
///         ..Default::default()
///     };
///     adapter.request_device(&descriptor).await
/// }
///
/// // Any executor will do. This one is the crate `pollster`.
/// let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
/// let (device, queue) = pollster::block_on(open(&adapter))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn requirements(adapter: &wgpu::Adapter) -> Requirements {
    let best = adapter.limits();
    let limits = wgpu::Limits {
        max_buffer_size: best.max_buffer_size,
        max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
        max_storage_buffers_per_shader_stage: best.max_storage_buffers_per_shader_stage,
        max_compute_workgroup_storage_size: best.max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup: best.max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x: best.max_compute_workgroup_size_x,
        min_storage_buffer_offset_alignment: best.min_storage_buffer_offset_alignment,
        ..wgpu::Limits::default().or_worse_values_from(&best)
    };
    Requirements { features: adapter.features() & USEFUL_FEATURES, limits }
}

/// Everything about a device that affects which kernels a plan uses.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The class whose tunings apply.
    pub class: Class,
    /// Whether the kernels are the portable or the tuned ones.
    pub path: Path,
    /// The optional features that kernels may use. On the portable path there are none, whatever the device has.
    pub features: wgpu::Features,
    /// The device's limits.
    pub limits: wgpu::Limits,
    /// The smallest subgroup size that kernels must be ready for.
    pub min_lanes: u32,
    /// The largest subgroup size that kernels must be ready for.
    pub max_lanes: u32,
    /// The graphics API.
    pub backend: wgpu::Backend,
    /// The compiler that receives the WGSL.
    pub dialect: Dialect,
    /// The GPU's maker, if it is one that the kernels treat specially.
    pub vendor: Option<Vendor>,
    /// The parser with which planning inspects WGSL.
    pub reader: Reader,
    /// Whether kernels may call `atomicCompareExchangeWeak`.
    pub has_compare_exchange: bool,
    /// Whether a probe has seen a broadcast within a workgroup deliver a stale word. No primitive can run then.
    pub(crate) has_broken_broadcast: bool,
    /// For tests: makes one tile in this many appear late, so that the fallback runs.
    pub stall_every: Option<u32>,
    /// For tests: replaces the device's subgroups by emulated ones.
    pub stand_in: Option<StandIn>,
    /// For tests and the benchmark: tunings that replace those of the class. The last one of each type applies.
    pub(crate) retuned: Vec<Arc<dyn Any + Send + Sync>>,
}

/// Subgroups that are emulated in WGSL, so that tests can run sizes that their device does not have.
#[derive(Clone, Copy, Debug)]
pub struct StandIn {
    /// The size of an emulated subgroup.
    pub lanes: u32,
    /// Whether every subgroup call returns noise, to test that kernels stay in bounds on a faulty driver.
    pub is_broken: bool,
}

impl Profile {
    /// Describes `device`, whose kernels must be ready for the subgroup sizes `lanes`. If those are `None`, or the
    /// device meets the needs of no tuned class, the path is the portable one.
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

    /// Like `new`, but with the given WGSL parser. This function does not mention naga's, so a program that makes
    /// its profiles only here, as the npm package does, need not link naga's front end.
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
            has_compare_exchange: true,
            has_broken_broadcast: false,
            stall_every: None,
            stand_in: None,
            retuned: Vec::new(),
        }
    }

    /// Turns off what the device has failed in its probes. `failures` is `None` if it has not been probed.
    ///
    /// An unprobed browser that may be Safari goes without compare-exchange. Some versions of Safari cannot build
    /// it, and a browser would report that only after the plan has been recorded.
    pub(crate) fn after_probes(self, failures: Option<&Failures>) -> Self {
        let may_be_safari =
            self.dialect == Dialect::Browser && matches!(self.vendor, None | Some(Vendor::Apple));
        let has_failed = |probe| failures.map(|failures| failures.contains(&probe));
        Self {
            has_compare_exchange: !has_failed(Probe::CompareExchange).unwrap_or(may_be_safari),
            has_broken_broadcast: has_failed(Probe::Sharing).unwrap_or(false),
            ..self
        }
    }

    /// Returns profiles of Vulkan devices that between them reach every kernel, for shader validation and tests:
    ///
    /// - one for each class, with the lowest limits that select it;
    /// - one with forced stalls, and one without compare-exchange;
    /// - SwiftShader on each path.
    pub fn all() -> Vec<Self> {
        Self::all_on(wgpu::Backend::Vulkan)
    }

    /// Returns the profiles of [`all`](Self::all) for another `backend`, on which two of them may fall into the
    /// same class.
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
            let has_float_atomics = has_atomics && row.vendor.is_some();
            let features =
                if has_float_atomics { USEFUL_FEATURES } else { wgpu::Features::SUBGROUP };
            let lanes = row.vendor.map_or(row.min_lanes..=*ANY_LANES.end(), Vendor::lanes);
            profiles.push(Self::new(backend, features, limits, row.vendor, Some(lanes)));
        }
        let last_tuned = profiles[profiles.len() - 1].clone();
        profiles.push(Self { has_compare_exchange: false, ..portable(None) });
        if matches!(backend, wgpu::Backend::Vulkan | wgpu::Backend::BrowserWebGpu) {
            let swiftshader = |it: &Self| Self { vendor: Some(Vendor::SwiftShader), ..it.clone() };
            profiles.extend([&profiles[0], &last_tuned].map(swiftshader));
        }
        profiles
    }

    /// Returns a primitive's tuning for this device.
    pub fn tuning<T: Tuning>(&self) -> T {
        let retuned = self.retuned.iter().rev().find_map(|tuning| tuning.downcast_ref().copied());
        retuned.unwrap_or_else(|| T::of(self.class))
    }

    /// Whether the WGSL goes to a browser. Browsers require `enable subgroups;`, which naga rejects.
    pub fn is_web(&self) -> bool {
        self.backend == wgpu::Backend::BrowserWebGpu
    }

    /// Whether shaders may be compiled with fast math, as they are for Metal and DX12.
    pub fn has_fast_math(&self) -> bool {
        self.backend != wgpu::Backend::Vulkan
    }

    /// The size in bytes of the largest storage binding. It is a whole number of words, and is capped so that a
    /// `u32` can hold any byte offset in it.
    pub fn max_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(u32::MAX.into()) & !3
    }

    /// The number of bytes of which the offset of a storage binding must be a multiple.
    pub fn alignment(&self) -> u32 {
        self.limits.min_storage_buffer_offset_alignment
    }

    /// The most workgroups that one dimension of a dispatch may have.
    pub fn max_workgroups(&self) -> u32 {
        self.limits.max_compute_workgroups_per_dimension
    }

    /// Fails if no primitive can run on the device: because it failed the probe of broadcasts, or because one of
    /// its limits is below the default that every kernel relies on.
    pub fn check(&self) -> Result<(), Error> {
        if self.has_broken_broadcast {
            let reason = "its shader compiler miscompiles a broadcast within a workgroup, so results \
                          would be wrong: update the driver or the browser";
            return Err(Error::Device { reason: reason.into() });
        }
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

/// Returns the browser's user agent, or an empty string outside a browser.
fn user_agent() -> String {
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return crate::browser::user_agent();
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    String::new()
}
