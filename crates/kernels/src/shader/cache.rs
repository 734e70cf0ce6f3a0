//! Compiles each variant once per device.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use super::slots::Slots;
use super::{Binding, Kernel, Variant};
use crate::Error;
use crate::faults::checked;
use crate::plan::{PLACEHOLDER_SIZE, fill_variant};

/// A variant as wgpu has compiled it.
pub(crate) struct Pipeline {
    pub(crate) name: &'static str,
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
}

pub(crate) struct Cache {
    pub(crate) device: wgpu::Device,
    /// The verdict of a probe.
    pub(crate) subgroups_behave: OnceLock<bool>,
    slots: Mutex<Slots>,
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
                    subgroups_behave: OnceLock::new(),
                    slots: Mutex::default(),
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

    pub(crate) fn kernel(
        &self,
        variant: &Variant,
        web: bool,
    ) -> Result<Arc<Kernel<Pipeline>>, Error> {
        let slot = lock(&self.slots).of(variant);
        let mut slot = lock(&slot);
        if let Some(kernel) = &*slot {
            return kernel.clone();
        }
        let stored = lock(&self.pipeline_cache).clone();
        match checked(&self.device, || self.compile(variant, web, stored.as_ref())) {
            Err(Error::OutOfMemory) => Err(Error::OutOfMemory),
            // A compiler can take seconds to say no, and would say it again.
            built => slot.insert(built.map(Arc::new)).clone(),
        }
    }

    /// Tries `cache` on one kernel first, since a kernel that fails is not compiled again.
    pub(crate) fn use_pipeline_cache(
        &self,
        cache: &wgpu::PipelineCache,
        web: bool,
    ) -> Result<(), Error> {
        checked(&self.device, || self.compile(&fill_variant(), web, Some(cache)))?;
        *lock(&self.pipeline_cache) = Some(cache.clone());
        Ok(())
    }

    pub(crate) fn has(&self, variant: &Variant) -> bool {
        lock(&self.slots).has(variant)
    }

    pub(crate) fn len(&self) -> usize {
        lock(&self.slots).len()
    }

    /// Compiles the new ones among `variants` side by side, where there are threads. A failure is
    /// left for [`kernel`](Self::kernel) to meet again.
    pub(crate) fn compile_all<'a>(&self, variants: impl Iterator<Item = &'a Variant>, web: bool) {
        #[cfg(not(target_family = "wasm"))]
        {
            let slots = lock(&self.slots);
            let new: std::collections::HashSet<_> =
                variants.filter(|variant| !slots.has(variant)).collect();
            drop(slots);
            if new.len() > 1 {
                std::thread::scope(|scope| {
                    for variant in new {
                        let compile = move || drop(self.kernel(variant, web));
                        drop(
                            std::thread::Builder::new()
                                .stack_size(8 << 20)
                                .spawn_scoped(scope, compile),
                        );
                    }
                });
            }
        }
        #[cfg(target_family = "wasm")]
        let _ = (variants, web);
    }

    fn compile(
        &self,
        variant: &Variant,
        web: bool,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<Kernel<Pipeline>, Error> {
        let label = Some(variant.entry);
        let bindings = variant.bindings()?;
        let entry = |binding: &Binding| wgpu::BindGroupLayoutEntry {
            binding: binding.index,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: binding.ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &bindings.iter().map(entry).collect::<Vec<_>>();
        let layout = self
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let pipeline_layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &self.module(variant, web)?,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions {
                // The source has their values: Safari refuses one for an unused `override`.
                constants: &[],
                // Every kernel writes its workgroup memory before it reads it.
                zero_initialize_workgroup_memory: false,
            },
            cache,
        });
        Ok(Kernel { pipeline: Pipeline { name: variant.entry, pipeline, layout }, bindings })
    }

    #[allow(unsafe_code)]
    fn module(&self, variant: &Variant, web: bool) -> Result<wgpu::ShaderModule, Error> {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(variant.entry),
            source: wgpu::ShaderSource::Wgsl(variant.compose(web)?.source.into()),
        };
        if !variant.is_unchecked() {
            return Ok(self.device.create_shader_module(descriptor));
        }
        // SAFETY: the source is made of Upsweep's own files alone. An unchecked kernel keeps three
        // rules whatever bytes its operands hold, and whatever the driver's subgroups answer: every
        // loop has a bound, every divisor is a non-zero constant, a clamped lane count, or a number
        // that the plan or the kernel has made non-zero, and every other index is masked, clamped or
        // compared with a length that the plan checked against the binding. `seat/subgroup.wgsl` wraps
        // the numbers of threads to the ranges that the arrays are sized for, the sort clamps the ranks,
        // bins and windows that come from ballots and shuffles, the scan compares each position that comes
        // from them with its room, top-k compares each position with its line and each slot with its picks,
        // and tiles are drawn by a leader that `local_invocation_index` picks. The histogram and the merge take
        // no subgroups: one compares each bin with their number, and the other clamps its splits to the tile.
        // The tests run these kernels between guard words: on garbage scratch and offsets, on a driver
        // that misreports its lanes, and on subgroups that answer with noise.
        Ok(unsafe {
            self.device
                .create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        })
    }
}

/// wgpu 30 compares native devices by an id that repeats in every instance. There, two equal
/// devices are the same one only if an error raised on one lands in a scope of the other.
fn is_same_device(known: &wgpu::Device, device: &wgpu::Device) -> bool {
    let shares_errors = || {
        let invalid = wgpu::BufferDescriptor {
            label: Some("upsweep device probe"),
            size: 0,
            usage: wgpu::BufferUsages::empty(),
            mapped_at_creation: false,
        };
        let raise = || checked(known, || Ok(device.create_buffer(&invalid)));
        matches!(checked(device, || Ok(raise())), Ok(Err(_)))
    };
    known == device
        && (!cfg!(all(feature = "wgpu-30", not(target_family = "wasm"))) || shares_errors())
}
