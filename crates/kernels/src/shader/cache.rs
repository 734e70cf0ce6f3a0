//! Compiles each variant once per device.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::pipeline::Compiler;
use super::slots::Slots;
use super::threads::side_by_side;
use super::{Cached, Kernel, Variant};
use crate::Error;
use crate::faults::{checked, raise};
use crate::plan::{PLACEHOLDER_SIZE, fill_variant};
use crate::probe::Failures;

pub(crate) struct Cache {
    pub(crate) device: wgpu::Device,
    /// The verdict of the probes, once they have run.
    pub(crate) failures: OnceLock<Failures>,
    /// For tests: text that is replaced in every shader, to stand for a compiler's fault.
    pub(crate) miscompilation: OnceLock<[&'static str; 2]>,
    pub(crate) slots: Mutex<Slots>,
    /// How often someone has had to wait for the compiler.
    pub(crate) waits: AtomicUsize,
    pipeline_cache: Mutex<Option<wgpu::PipelineCache>>,
    /// One for writable bindings and one for read-only ones.
    placeholders: [OnceLock<wgpu::Buffer>; 2],
}

/// A panic cannot leave these maps and lists half-changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Cache {
    /// The cache of `device`. The registry holds it weakly, so that it keeps no device alive.
    pub(crate) fn of(device: &wgpu::Device) -> Arc<Self> {
        type Registry = Mutex<Vec<Weak<Cache>>>;
        let find_or_add = |registry: &Registry| {
            let mut caches = lock(registry);
            caches.retain(|cache| cache.strong_count() > 0);
            let mut live = caches.iter().filter_map(Weak::upgrade);
            live.find(|cache| is_same_device(&cache.device, device)).unwrap_or_else(|| {
                // In a browser wgpu's types are not `Send`, but one `Arc` serves every target.
                #[allow(clippy::arc_with_non_send_sync)]
                let cache = Arc::new(Self {
                    device: device.clone(),
                    failures: OnceLock::new(),
                    miscompilation: OnceLock::new(),
                    slots: Mutex::default(),
                    waits: AtomicUsize::new(0),
                    pipeline_cache: Mutex::default(),
                    placeholders: Default::default(),
                });
                caches.push(Arc::downgrade(&cache));
                cache
            })
        };
        #[cfg(not(target_family = "wasm"))]
        {
            static REGISTRY: Registry = Mutex::new(Vec::new());
            find_or_add(&REGISTRY)
        }
        #[cfg(target_family = "wasm")]
        {
            thread_local!(static REGISTRY: Registry = const { Mutex::new(Vec::new()) });
            REGISTRY.with(find_or_add)
        }
    }

    /// Memory for a binding that a dispatch declares but does not touch.
    pub(crate) fn placeholder(&self, read_only: bool) -> Result<&wgpu::Buffer, Error> {
        let slot = &self.placeholders[usize::from(read_only)];
        if let Some(buffer) = slot.get() {
            return Ok(buffer);
        }
        let descriptor = wgpu::BufferDescriptor {
            label: Some("upsweep placeholder"),
            size: PLACEHOLDER_SIZE,
            usage: wgpu::BufferUsages::STORAGE,
            mapped_at_creation: false,
        };
        let buffer = checked(&self.device, || Ok(self.device.create_buffer(&descriptor)))?;
        Ok(slot.get_or_init(|| buffer))
    }

    /// Reads the new ones among `variants` side by side. A failure is left for [`kernel`](Self::kernel) to meet.
    pub(crate) fn read_all<'a>(&self, variants: impl Iterator<Item = &'a Variant>) {
        let slots = lock(&self.slots);
        let new: HashSet<_> = variants.filter(|variant| !slots.has(variant)).collect();
        drop(slots);
        side_by_side(&Vec::from_iter(new), |variant| drop(self.kernel(variant)));
    }

    /// It may not be compiled yet.
    pub(crate) fn kernel(&self, variant: &Variant) -> Result<Cached, Error> {
        let slot = lock(&self.slots).of(variant);
        slot.get_or_init(|| Kernel::read(variant.detached()).map(Arc::new)).clone()
    }

    /// Compiles the new ones among `kernels` side by side.
    pub(crate) fn compile_all(&self, kernels: &[Cached], web: bool) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let new = kernels.iter().filter(|it| it.built().is_none() && seen.insert(Arc::as_ptr(it)));
        let (new, stored) = (new.collect::<Vec<_>>(), lock(&self.pipeline_cache).clone());
        self.waits.fetch_add(usize::from(!new.is_empty()), Ordering::Relaxed);
        let compiler = self.compiler(web, stored.as_ref());
        side_by_side(&new, |it| it.compile(compiler)).into_iter().collect()
    }

    fn compiler<'a>(&'a self, web: bool, cache: Option<&'a wgpu::PipelineCache>) -> Compiler<'a> {
        Compiler { device: &self.device, web, cache, miscompilation: self.miscompilation.get() }
    }

    /// Tries `cache` on one kernel first, since a kernel that fails is not compiled again.
    pub(crate) fn use_pipeline_cache(
        &self,
        cache: &wgpu::PipelineCache,
        web: bool,
    ) -> Result<(), Error> {
        Kernel::read(fill_variant())?.compile(self.compiler(web, Some(cache)))?;
        *lock(&self.pipeline_cache) = Some(cache.clone());
        Ok(())
    }
}

/// wgpu 30 compares native devices by an id that repeats in every instance. There, two equal
/// devices are the same one only if an error raised on one lands in a scope of the other.
fn is_same_device(known: &wgpu::Device, device: &wgpu::Device) -> bool {
    let shares_errors = || {
        let raised = || {
            checked(known, || {
                raise(device, "upsweep device probe");
                Ok(())
            })
        };
        matches!(checked(device, || Ok(raised())), Ok(Err(_)))
    };
    known == device
        && (!cfg!(all(feature = "wgpu-30", not(target_family = "wasm"))) || shares_errors())
}
