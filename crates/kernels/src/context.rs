//! `Context`: a device, the path that it takes, and the kernels compiled for it.
//!
//! A context is a `Profile` (what the device can do) and a `Cache` (its pipelines). Two of its public methods run
//! kernels, and so are defined in higher layers: `probed` in `probe/mod.rs`, and `use_pipeline_cache` in
//! `plan/warm_up.rs`.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::hardware::{Failures, Hardware, Lanes, Probe, Vendor};
use crate::profile::{Path, Profile};
use crate::shader::{Cache, Variant};
use crate::slice::Word;
use crate::wgsl::Reader;

/// Whether this is the npm package's build, which plans only for a [`DescribedDevice`]. Code that it can never run is
/// put behind this constant, so that it is not linked.
pub(crate) const IS_DESCRIBED_ONLY: bool =
    cfg!(all(feature = "described-only", target_family = "wasm"));

/// A device, the [`Path`] that it takes, and the kernels compiled for it.
///
/// Every primitive also accepts a plain `&wgpu::Device`. Make a context yourself to [probe](Self::probed) the
/// device, to ask for its [`path`](Self::path), or to force the [`portable`](Self::portable) one.
///
/// A context is cheap to clone. All contexts, primitives and plans of a device share one cache of compiled kernels,
/// which lives as long as any of them does.
#[derive(Clone)]
pub struct Context {
    /// The device and its kernels. This is `None` for a [`DescribedDevice`].
    pub(crate) cache: Option<Arc<Cache>>,
    /// What the device can do.
    pub(crate) profile: Arc<Profile>,
    /// While a step of a sequence is laid out: a spare word for the step's unclamped count, from which the sequence
    /// reports an overflow.
    pub(crate) spare_word: Option<Word>,
    /// For tests: the buffer in which kernels count how often they take the fallback for a late tile.
    pub(crate) fallbacks: Option<wgpu::Buffer>,
    /// For tests: a list to which warm-ups add their variants instead of compiling them.
    pub(crate) warm_ups: Option<Arc<Mutex<Vec<Variant>>>>,
    /// For tests: whether a tuned kernel that does not build is an error, rather than a reason to take the portable
    /// path.
    pub(crate) is_strict: bool,
    /// For tests: whether planning panics at a kind of variant that its crate does not list for validation.
    pub(crate) checks_variant_lists: bool,
}

impl Context {
    /// Makes a context without running anything on the device. Prefer [`probed`](Self::probed) where you have the
    /// queue.
    ///
    /// If `device` has been probed, the context follows the probe's result. Otherwise it takes the tuned path only
    /// on NVIDIA's GPUs, whose subgroups are known to behave correctly.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::with_lanes(device, |hardware, failures| match failures {
            Some(failures) => {
                hardware.lanes(true).filter(|_| !failures.contains(&Probe::Subgroups))
            }
            None => hardware.lanes(false).filter(|_| hardware.vendor == Some(Vendor::Nvidia)),
        })
    }

    /// Makes a context that takes the portable path, whatever `device` offers.
    pub fn portable(device: &wgpu::Device) -> Self {
        Self::with_lanes(device, |_, _| None)
    }

    /// Makes a context that takes the tuned path if `device` offers it, without asking whether its subgroups work.
    /// The probes run on such a context.
    pub(crate) fn trusting_subgroups(device: &wgpu::Device) -> Self {
        Self::with_lanes(device, |hardware, _| hardware.lanes(false))
    }

    /// Makes a context for the subgroup sizes that `lanes` returns, or for the portable path if it returns `None`.
    /// `lanes` is told which probes the device has failed, or `None` if it has not been probed.
    fn with_lanes(
        device: &wgpu::Device,
        lanes: impl FnOnce(&Hardware, Option<&Failures>) -> Option<Lanes>,
    ) -> Self {
        let (cache, hardware) = (Cache::of(device), Hardware::of(device));
        let failures = cache.failures.get();
        let profile =
            Profile::of(device, &hardware, lanes(&hardware, failures)).after_probes(failures);
        Self::of(Some(cache), profile)
    }

    fn of(cache: Option<Arc<Cache>>, profile: Profile) -> Self {
        Self {
            cache,
            profile: Arc::new(profile),
            spare_word: None,
            fallbacks: None,
            warm_ups: None,
            is_strict: false,
            checks_variant_lists: false,
        }
    }

    /// Whether an operation is planned again for the portable path if one of its kernels does not build.
    pub(crate) fn may_fall_back(&self) -> bool {
        self.path() == Path::Tuned && !self.is_strict
    }

    pub(crate) fn cache(&self) -> &Cache {
        self.cache
            .as_ref()
            .filter(|_| !IS_DESCRIBED_ONLY)
            .expect("a described device has no cache, so planning for it must end at a blueprint")
    }

    /// The device that this context was made for.
    pub fn device(&self) -> &wgpu::Device {
        &self.cache().device
    }

    /// The path that primitives made from this context take. A plan whose tuned kernels do not build takes the
    /// portable path instead, and warns through `log`.
    pub fn path(&self) -> Path {
        self.profile.path
    }
}

impl From<&wgpu::Device> for Context {
    fn from(device: &wgpu::Device) -> Self {
        Self::new(device)
    }
}

impl From<&Context> for Context {
    fn from(context: &Context) -> Self {
        context.clone()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Context");
        fields
            .field("path", &self.path())
            .field("class", &self.profile.class)
            .finish_non_exhaustive()
    }
}

/// The description of a WebGPU device that wgpu has no handle to, such as the JavaScript device of the npm package.
/// Planning for it ends at a [`Blueprint`](crate::internal::Blueprint), which the device's owner then follows.
#[derive(Clone, Debug)]
pub struct DescribedDevice {
    /// The features that the device was created with.
    pub features: wgpu::Features,
    /// The limits that the device was created with.
    pub limits: wgpu::Limits,
    /// The vendor's name as the browser gives it, such as `nvidia`, or an empty string.
    pub vendor: String,
    /// The subgroup sizes that the device reports.
    pub lanes: Lanes,
    /// The WGSL parser to plan with.
    pub reader: Reader,
    /// The probes that the device has failed so far.
    pub failures: Failures,
}

impl DescribedDevice {
    /// Makes a context for the device. The context takes the tuned path if `best` allows that and the device
    /// qualifies.
    pub fn context(&self, best: Path) -> Context {
        let (backend, vendor) = (wgpu::Backend::BrowserWebGpu, Vendor::of(0, &self.vendor));
        // Assume that the browser has `subgroup_id`. If it does not, the subgroup probe fails to compile, and the
        // device ends up on the portable path.
        let hardware =
            Hardware { backend, vendor, reported: self.lanes.clone(), has_subgroup_id: true };
        let may_be_tuned = best == Path::Tuned && !self.failures.contains(&Probe::Subgroups);
        let lanes = hardware.lanes(false).filter(|_| may_be_tuned);
        Context::of(
            None,
            Profile::with_reader(
                self.reader,
                backend,
                self.features,
                self.limits.clone(),
                vendor,
                lanes,
            )
            .after_probes(Some(&self.failures)),
        )
    }
}

/// Returns the profile of `context`, which is not part of the public API.
pub fn profile_of(context: &Context) -> &Profile {
    &context.profile
}
