//! The cache that compiles each variant once per device.
//!
//! A primitive can be made from a plain `&wgpu::Device`, so caches are found through a global registry of devices.
//! A kernel is filled in two phases: `kernel` validates it and finds its bindings, and `compile_all` builds its
//! pipeline.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::pipeline::{Cached, Compiler};
use super::reflect::Kernel;
use super::slots::Slots;
use super::variant::Variant;
use crate::Error;
use crate::buffers::PLACEHOLDER_SIZE;
use crate::device_errors::{checked, raise};
use crate::hardware::Failures;
use crate::threads::{in_parallel, lock};

/// A device's kernels, and the other state that all its contexts share.
pub(crate) struct Cache {
    pub(crate) device: wgpu::Device,
    /// The probes that the device has failed, once they have run.
    pub(crate) failures: OnceLock<Failures>,
    /// For tests: a text and its replacement in every shader, which imitate a faulty compiler.
    pub(crate) miscompilation: OnceLock<[&'static str; 2]>,
    /// The kernels, by their variants.
    pub(crate) slots: Mutex<Slots>,
    /// For tests: how often planning has had to wait for the compiler.
    pub(crate) waits: AtomicUsize,
    /// The caller's pipeline cache, if there is one.
    pipeline_cache: Mutex<Option<wgpu::PipelineCache>>,
    /// The placeholder buffers for writable bindings and for read-only ones. They are separate because a dispatch
    /// may not bind one buffer both ways.
    placeholders: [OnceLock<wgpu::Buffer>; 2],
}

impl Cache {
    /// Returns the cache of `device`, and creates it if there is none. The registry holds caches weakly, so that it
    /// keeps no device alive.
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

    /// Returns the buffer for bindings that a dispatch declares but does not touch. It is created on first use.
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

    /// Validates in parallel those of `variants` that are not cached yet. A failure is cached too, and
    /// [`kernel`](Self::kernel) returns it later.
    pub(crate) fn read_all<'a>(&self, variants: impl Iterator<Item = &'a Variant>) {
        let slots = lock(&self.slots);
        let new: HashSet<_> = variants.filter(|variant| !slots.has(variant)).collect();
        drop(slots);
        in_parallel(&Vec::from_iter(new), |variant| drop(self.kernel(variant)));
    }

    /// Returns the kernel of `variant`, which is validated and knows its bindings, but may not be compiled yet.
    pub(crate) fn kernel(&self, variant: &Variant) -> Result<Cached, Error> {
        let slot = lock(&self.slots).of(variant);
        slot.get_or_init(|| Kernel::read(variant.detached()).map(Arc::new)).clone()
    }

    /// Compiles in parallel those of `kernels` that are not compiled yet. Fails if the device refuses any of them,
    /// or has refused it before.
    pub(crate) fn compile_all(&self, kernels: &[Cached], web: bool) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let new = kernels.iter().filter(|it| it.built().is_none() && seen.insert(Arc::as_ptr(it)));
        let (new, stored) = (new.collect::<Vec<_>>(), lock(&self.pipeline_cache).clone());
        self.waits.fetch_add(usize::from(!new.is_empty()), Ordering::Relaxed);
        let compiler = self.compiler(web, stored.as_ref());
        in_parallel(&new, |it| it.compile(compiler)).into_iter().collect()
    }

    fn compiler<'a>(&'a self, web: bool, cache: Option<&'a wgpu::PipelineCache>) -> Compiler<'a> {
        Compiler { device: &self.device, web, cache, miscompilation: self.miscompilation.get() }
    }

    /// Compiles later kernels through `cache`, after trying it on a throwaway build of `test_kernel`. A refused
    /// kernel is never compiled again, so an invalid cache must not get near the kernels that are kept.
    pub(crate) fn use_pipeline_cache(
        &self,
        cache: &wgpu::PipelineCache,
        test_kernel: Variant,
        web: bool,
    ) -> Result<(), Error> {
        Kernel::read(test_kernel)?.compile(self.compiler(web, Some(cache)))?;
        *lock(&self.pipeline_cache) = Some(cache.clone());
        Ok(())
    }
}

/// Whether two handles refer to the same device.
///
/// wgpu 30 compares native devices by an id that repeats in every `Instance`. So there, two equal handles are the
/// same device only if an error that is raised on one lands in an error scope of the other.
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
