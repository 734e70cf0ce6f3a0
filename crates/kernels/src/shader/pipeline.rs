//! Has wgpu compile a variant, once.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Binding, Kernel, Variant, lock};
use crate::Error;
use crate::faults::checked;

/// A kernel of a device's cache.
pub(crate) type Cached = Arc<Kernel<Pipeline>>;

/// A variant that is compiled only once a plan turns out to take it, which depends on what it binds.
pub(crate) struct Pipeline {
    pub(crate) variant: Variant,
    built: OnceLock<Built>,
    /// Locked while it compiles. A compiler can take seconds to say no, and would say it again.
    refusal: Mutex<Option<Error>>,
}

/// A variant as wgpu has compiled it.
pub(crate) struct Built {
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
}

impl Kernel<Pipeline> {
    /// Validates `variant`, and finds what it binds.
    pub(super) fn read(variant: Variant) -> Result<Self, Error> {
        let bindings = variant.bindings()?;
        let pipeline = Pipeline { variant, built: OnceLock::new(), refusal: Mutex::default() };
        Ok(Self { pipeline, bindings })
    }

    pub(crate) fn built(&self) -> Option<&Built> {
        self.pipeline.built.get()
    }

    pub(super) fn compile(
        &self,
        device: &wgpu::Device,
        web: bool,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<(), Error> {
        let mut refusal = lock(&self.pipeline.refusal);
        if self.built().is_none() && refusal.is_none() {
            match checked(device, || self.build(device, web, cache)) {
                Ok(built) => drop(self.pipeline.built.set(built)),
                Err(Error::OutOfMemory) => return Err(Error::OutOfMemory),
                Err(error) => *refusal = Some(error),
            }
        }
        refusal.clone().map_or(Ok(()), Err)
    }

    fn build(
        &self,
        device: &wgpu::Device,
        web: bool,
        cache: Option<&wgpu::PipelineCache>,
    ) -> Result<Built, Error> {
        let label = Some(self.pipeline.variant.entry);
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
        let entries = &self.bindings.iter().map(entry).collect::<Vec<_>>();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &module(device, &self.pipeline.variant, web)?,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions {
                // The source has their values: Safari refuses one for an unused `override`.
                constants: &[],
                // Every kernel writes its workgroup memory before it reads it.
                zero_initialize_workgroup_memory: false,
            },
            cache,
        });
        Ok(Built { pipeline, layout })
    }
}

#[allow(unsafe_code)]
fn module(
    device: &wgpu::Device,
    variant: &Variant,
    web: bool,
) -> Result<wgpu::ShaderModule, Error> {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(variant.entry),
        source: wgpu::ShaderSource::Wgsl(variant.compose(web)?.source.into()),
    };
    if !variant.is_unchecked() {
        return Ok(device.create_shader_module(descriptor));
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
        device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    })
}
