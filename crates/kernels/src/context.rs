//! A device with its path and its compiled kernels.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::hardware::{Hardware, Lanes, Vendor};
use crate::probe::{Failures, Probe};
use crate::profile::{Path, Profile};
use crate::shader::{Cache, Reader, Variant};
use crate::{Error, probe};

/// A device, the [`Path`] taken on it, and the kernels compiled for it.
///
/// Every primitive takes a `&wgpu::Device` in place of a context; make one to probe the device, to
/// ask for the path or to force the portable one. All contexts, primitives and plans of a device
/// share one kernel cache, which lives as long as any of them does.
#[derive(Clone)]
pub struct Context {
    /// None for a device that is only [described](DescribedDevice).
    pub(crate) cache: Option<Arc<Cache>>,
    pub(crate) profile: Arc<Profile>,
    pub(crate) fallbacks: Option<wgpu::Buffer>,
    pub(crate) warm_ups: Option<Arc<Mutex<Vec<Variant>>>>,
    pub(crate) is_strict: bool,
    pub(crate) is_tested: bool,
}

impl Context {
    /// A context that follows the verdict of an earlier [`probed`](Self::probed) on `device`. Without one it
    /// takes the tuned path only on NVIDIA's GPUs, whose subgroups are known to behave. Prefer `probed`
    /// where you have the queue.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::choosing(device, |hardware, failures| match failures {
            Some(failures) => {
                hardware.lanes(true).filter(|_| !failures.contains(&Probe::Subgroups))
            }
            None => hardware.lanes(false).filter(|_| hardware.vendor == Some(Vendor::Nvidia)),
        })
    }

    /// Like [`new`](Self::new), but first runs three small kernels to see what the device really does, and
    /// warns through `log` if one fails:
    ///
    /// | It tries | If that fails |
    /// |---|---|
    /// | The size of subgroups, whether they are full, their ballots and their shuffles | It takes the portable path. |
    /// | Compare-exchange | Scatters sort their updates instead. |
    /// | One thread's word reaching its whole workgroup | Making a primitive is an error, since results would be wrong. |
    ///
    /// The verdict is kept with the device's kernels, so later contexts and primitives follow it
    /// without another probe. On native targets the future waits for the GPU while it is polled.
    ///
    /// ```
    /// # use upsweep_kernels::{Context, requirements, wgpu};
    /// # pollster::block_on(async {
    /// # let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    /// # let wanted = requirements(&adapter);
    /// # let (required_features, required_limits) = (wanted.features, wanted.limits);
    /// # let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    /// let (device, queue) = adapter.request_device(&descriptor).await?;
    /// let context = Context::probed(&device, &queue).await;
    /// assert_eq!(Context::new(&device).path(), context.path());
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub async fn probed(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let hopeful = Self::trusting_subgroups(device);
        let verdict = &hopeful.cache().failures;
        if verdict.get().is_none() {
            match probe::failures(&hopeful, queue, &Hardware::of(device).reported).await {
                Ok(failures) => drop(verdict.set(failures)),
                Err(error) => {
                    log::warn!("taking the portable path, because the probe did not run: {error}");
                    return Self::portable(device);
                }
            }
        }
        Self::new(device)
    }

    /// Takes the portable path whatever `device` offers.
    pub fn portable(device: &wgpu::Device) -> Self {
        Self::choosing(device, |_, _| None)
    }

    /// Takes the tuned path if `device` offers it, whether or not its subgroups behave.
    pub(crate) fn trusting_subgroups(device: &wgpu::Device) -> Self {
        Self::choosing(device, |hardware, _| hardware.lanes(false))
    }

    /// Given the device's verdict, `lanes` chooses the subgroup sizes of the tuned path, or else the portable one.
    fn choosing(
        device: &wgpu::Device,
        lanes: impl FnOnce(&Hardware, Option<&Failures>) -> Option<Lanes>,
    ) -> Self {
        let (cache, hardware) = (Cache::of(device), Hardware::of(device));
        let failures = cache.failures.get();
        let profile = Profile::of(device, &hardware, lanes(&hardware, failures)).after(failures);
        Self::of(Some(cache), profile)
    }

    fn of(cache: Option<Arc<Cache>>, profile: Profile) -> Self {
        Self {
            cache,
            profile: Arc::new(profile),
            fallbacks: None,
            warm_ups: None,
            is_strict: false,
            is_tested: false,
        }
    }

    /// Has every later kernel of this device compiled through `cache`, whichever context asks for it. Saving
    /// and loading its data is the caller's part.
    ///
    /// # Errors
    /// [`Error::Device`] if it is invalid or another device's.
    pub fn use_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Result<(), Error> {
        self.cache().use_pipeline_cache(cache, self.profile.is_web())
    }

    /// Whether a kernel that does not build sends its operation to the portable path.
    pub(crate) fn may_fall_back(&self) -> bool {
        self.path() == Path::Tuned && !self.is_strict
    }

    pub(crate) fn cache(&self) -> &Cache {
        self.cache.as_ref().expect("a described device only gets blueprints")
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.cache().device
    }

    /// The path that primitives made from this context take. A plan whose tuned kernels do not build
    /// takes the portable one instead, and warns through `log`.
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

/// A WebGPU device that wgpu does not have. Planning for it ends at a blueprint.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct DescribedDevice {
    pub features: wgpu::Features,
    pub limits: wgpu::Limits,
    pub vendor: String,
    pub lanes: Lanes,
    pub reader: Reader,
    /// The probes that it has failed so far.
    pub failures: Failures,
}

impl DescribedDevice {
    /// One on the tuned path if that is the `best` allowed, and the device has what it takes.
    pub fn context(&self, best: Path) -> Context {
        let (backend, vendor) = (wgpu::Backend::BrowserWebGpu, Vendor::of(0, &self.vendor));
        // Without `subgroup_id` the probe does not compile.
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
            .after(Some(&self.failures)),
        )
    }
}

/// What shapes the kernels of `context`.
pub fn profile_of(context: &Context) -> &Profile {
    &context.profile
}
