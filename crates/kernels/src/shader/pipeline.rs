//! Has wgpu compile a variant into a pipeline, at most once. This file holds the project's only `unsafe` block,
//! which turns off wgpu's runtime checks for the kernels that ask for that.

use std::sync::{Arc, Mutex, OnceLock};

use super::build_status::BuildStatus;
use super::reflect::{Binding, Kernel};
use super::variant::Variant;
use crate::Error;
use crate::threads::lock;

/// A kernel in a device's cache.
pub(crate) type Cached = Arc<Kernel<Pipeline>>;

/// A variant, and its wgpu pipeline once that has been compiled.
///
/// Compiling is put off until a blueprint is known to use the variant. The planner first needs the variant's
/// bindings, and may then choose a widened variant instead.
pub(crate) struct Pipeline {
    pub(crate) variant: Variant,
    built: OnceLock<Built>,
    /// Whether the device has accepted the kernel. A refusal is kept, because a compiler can take seconds to refuse
    /// and would only do so again.
    pub(crate) status: Arc<BuildStatus>,
    /// Held while compiling, so that a second thread waits for the result instead of compiling too.
    compiling: Mutex<()>,
}

/// The device and the settings with which kernels are compiled.
#[derive(Clone, Copy)]
pub(super) struct Compiler<'a> {
    pub(super) device: &'a wgpu::Device,
    /// Whether the WGSL goes to a browser.
    pub(super) web: bool,
    pub(super) cache: Option<&'a wgpu::PipelineCache>,
    /// For tests: a text and its replacement in the shader.
    pub(super) miscompilation: Option<&'a [&'static str; 2]>,
}

/// The wgpu objects of a compiled variant.
pub(crate) struct Built {
    pub(crate) pipeline: wgpu::ComputePipeline,
    pub(crate) layout: wgpu::BindGroupLayout,
}

impl Kernel<Pipeline> {
    /// Validates `variant` and finds its bindings, without compiling it.
    pub(super) fn read(variant: Variant) -> Result<Self, Error> {
        let bindings = variant.bindings()?;
        let pipeline = Pipeline {
            variant,
            built: OnceLock::new(),
            status: Arc::default(),
            compiling: Mutex::default(),
        };
        Ok(Self { pipeline, bindings })
    }

    /// Returns the pipeline, unless it has not been compiled yet or is known to be refused.
    pub(crate) fn built(&self) -> Option<&Built> {
        self.pipeline.built.get().filter(|_| self.pipeline.status.so_far().is_ok())
    }

    /// Compiles the kernel unless that has been tried. Fails if the device is known to have refused it.
    pub(super) fn compile(&self, compiler: Compiler<'_>) -> Result<(), Error> {
        let Pipeline { built, status, compiling, .. } = &self.pipeline;
        let _one_at_a_time = lock(compiling);
        if built.get().is_none() && status.so_far().is_ok() {
            match self.build_checked(compiler) {
                Ok(pipeline) => drop(built.set(pipeline)),
                // Running out of memory says nothing about the kernel, so a later plan may try again.
                Err(Error::OutOfMemory) => return Err(Error::OutOfMemory),
                Err(error) => status.set(Err(error)),
            }
        }
        status.so_far()
    }

    /// Builds the pipeline, and returns the error that wgpu reports, if any.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    fn build_checked(&self, compiler: Compiler<'_>) -> Result<Built, Error> {
        crate::device_errors::checked(compiler.device, || self.build(compiler))
    }

    /// Builds the pipeline. The browser's error, if any, arrives later and goes into the kernel's status.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    fn build_checked(&self, compiler: Compiler<'_>) -> Result<Built, Error> {
        let scopes = crate::device_errors::Scopes::push(compiler.device);
        let (built, answer) = (self.build(compiler), scopes.pop());
        built.inspect(|_| self.pipeline.status.clone().set_when_answered(answer))
    }

    /// Makes the wgpu calls that create the pipeline, with a layout of exactly the bindings that it uses.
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
                // The values of `override`s are written into the source instead, because Safari refuses a constant
                // for an `override` that the entry point does not use.
                constants: &[],
                // Upsweep's kernels write their workgroup memory before they read it. A caller's may rely on zeros.
                zero_initialize_workgroup_memory: self.pipeline.variant.is_callers(),
            },
            cache,
        });
        Ok(Built { pipeline, layout })
    }
}

/// Composes `variant` and creates its shader module, without wgpu's runtime checks if the variant is unchecked.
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
    // SAFETY: without wgpu's checks, a shader must not loop for ever, divide by zero or index out of bounds. The
    // source is made of Upsweep's own files alone, since a variant with a caller's WGSL is never unchecked. An
    // unchecked kernel keeps three rules, whatever bytes its operands and scratch hold, and whatever the driver's
    // subgroup functions return:
    //
    // 1. Every loop has a bound.
    // 2. Every divisor is a non-zero constant, a clamped lane count, or a number that the plan or the kernel has
    //    made non-zero.
    // 3. Every index is in range by construction, or is masked, clamped, or compared with a length that the plan
    //    has checked against the binding.
    //
    // The shared shader layers keep these rules for their own part. A count on the GPU is clamped to the length
    // that was planned, and a segment's bounds are clamped to the count. The numbers of a thread, its subgroup and
    // its lane are wrapped to the ranges that the workgroup arrays are sized for. Tiles are handed out by one
    // thread that `local_invocation_index` picks, not by a subgroup function. A wait for another workgroup ends
    // after `UPS_POLLS` polls.
    //
    // The rest of the argument depends on the kernel, so each caller of `Variant::unchecked` states its own in a
    // comment at the call. The tests run those kernels between guard words: on garbage scratch and offsets, on a
    // driver that misreports its subgroup size, and on emulated subgroups that return noise.
    Ok(unsafe {
        device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
    })
}
