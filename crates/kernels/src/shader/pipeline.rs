//! Has wgpu compile a variant, once.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Binding, Kernel, Variant, Verdict, lock};
use crate::Error;

/// A kernel of a device's cache.
pub(crate) type Cached = Arc<Kernel<Pipeline>>;

/// A variant that is compiled only once a plan turns out to take it, which depends on what it binds.
pub(crate) struct Pipeline {
    pub(crate) variant: Variant,
    built: OnceLock<Built>,
    /// A compiler can take seconds to say no, and would say it again.
    pub(crate) verdict: Arc<Verdict>,
    compiling: Mutex<()>,
}

/// What a device's kernels are compiled with.
#[derive(Clone, Copy)]
pub(super) struct Compiler<'a> {
    pub(super) device: &'a wgpu::Device,
    pub(super) web: bool,
    pub(super) cache: Option<&'a wgpu::PipelineCache>,
    pub(super) miscompilation: Option<&'a [&'static str; 2]>,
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
        let pipeline = Pipeline {
            variant,
            built: OnceLock::new(),
            verdict: Arc::default(),
            compiling: Mutex::default(),
        };
        Ok(Self { pipeline, bindings })
    }

    /// The pipeline, unless it is yet to be compiled, or known to be refused.
    pub(crate) fn built(&self) -> Option<&Built> {
        self.pipeline.built.get().filter(|_| self.pipeline.verdict.so_far().is_ok())
    }

    pub(super) fn compile(&self, compiler: Compiler<'_>) -> Result<(), Error> {
        let Pipeline { built, verdict, compiling, .. } = &self.pipeline;
        let _alone = lock(compiling);
        if built.get().is_none() && verdict.so_far().is_ok() {
            match self.build_and_judge(compiler) {
                Ok(pipeline) => drop(built.set(pipeline)),
                Err(Error::OutOfMemory) => return Err(Error::OutOfMemory),
                Err(error) => verdict.note(Err(error)),
            }
        }
        verdict.so_far()
    }

    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    fn build_and_judge(&self, compiler: Compiler<'_>) -> Result<Built, Error> {
        crate::faults::checked(compiler.device, || self.build(compiler))
    }

    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    fn build_and_judge(&self, compiler: Compiler<'_>) -> Result<Built, Error> {
        let scopes = crate::faults::Scopes::push(compiler.device);
        let (built, answer) = (self.build(compiler), scopes.pop());
        built.inspect(|_| self.pipeline.verdict.clone().expect(answer))
    }

    fn build(&self, compiler: Compiler<'_>) -> Result<Built, Error> {
        let Compiler { device, cache, .. } = compiler;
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
            module: &module(&self.pipeline.variant, compiler)?,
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
fn module(variant: &Variant, compiler: Compiler<'_>) -> Result<wgpu::ShaderModule, Error> {
    let Compiler { device, web, miscompilation, .. } = compiler;
    let mut source = variant.compose(web)?.source;
    if let Some([right, wrong]) = miscompilation {
        source = source.replace(right, wrong);
    }
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(variant.entry),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    if !variant.is_unchecked() || miscompilation.is_some() {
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
