//! Turns a laid-out plan into pipelines and bind groups.

use std::sync::Arc;

use upsweep_slicing::{Arena, Job, Window, window};

use super::memory::{Buffers, filled_buffer};
use super::operands::{Operand, checked_operand};
use super::planner::{Planner, Step};
use super::{Dispatch, Plan};
use crate::faults::checked;
use crate::shader::{Kernel, Variant};
use crate::{Error, Slice};

/// One dispatch of a step.
struct StepSlice {
    workgroups: u32,
    params_offset: u64,
}

/// A storage binding of a step.
struct Bound<'a> {
    argument: &'static str,
    name: &'a str,
    index: u32,
    read_only: bool,
    buffer: &'a wgpu::Buffer,
    window: Window,
}

impl Planner<'_> {
    /// Compiles, allocates and binds. `scratch`, measured in bytes, replaces the plan's own.
    pub fn finish(&mut self, scratch: Option<Slice<'_>>) -> Result<Plan, Error> {
        let shared = scratch.map(|slice| {
            let operand = checked_operand("scratch", slice, 1, self.scratch_size()?)?;
            self.add(Operand { written: true, ..operand })
        });
        let shared = shared.transpose()?;
        self.detour_crowded_operands()?;
        self.context.cache.compile_all(self.variants(), self.profile().is_web());
        for variant in &self.prepared {
            self.kernel(variant)?;
        }
        let device = self.context.device();
        checked(device, || {
            let buffers = Buffers::new(self, shared)?;
            let (words, slices) = self.lay_out_params()?;
            let usage = wgpu::BufferUsages::UNIFORM;
            let params = filled_buffer(device, self.label, usage, bytemuck::cast_slice(&words))?;
            let mut dispatches = Vec::new();
            for (step, slices) in
                self.steps.iter().zip(slices).filter(|(_, slices)| !slices.is_empty())
            {
                dispatches.extend(self.bind(step, &slices, &buffers, &params)?);
            }
            Ok(Plan { label: self.label, dispatches, _context: self.context.clone() })
        })
    }

    fn kernel(&self, variant: &Variant) -> Result<Arc<Kernel>, Error> {
        let kernel = self.context.cache.kernel(variant, self.profile().is_web());
        kernel.inspect_err(|_| self.has_unbuilt_kernel.set(true))
    }

    /// The words of the uniform buffer, and each step's dispatches.
    fn lay_out_params(&self) -> Result<(Vec<u32>, Vec<Vec<StepSlice>>), Error> {
        let alignment = self.profile().limits.min_uniform_buffer_offset_alignment;
        let mut arena = Arena::new(alignment);
        let (mut words, mut slices) = (Vec::new(), Vec::new());
        for step in &self.steps {
            let job = Job::new(step.workgroups.into(), 1, self.profile().max_workgroups());
            let slicing = job.params(4 * step.arguments.words.len() as u32, alignment).slice()?;
            let start = arena.push(slicing.uniform_size)?;
            words.resize(arena.size() as usize / 4, 0);
            let step_slices = slicing.slices.iter().map(|slice| {
                let params_offset = start + u64::from(slice.uniform_offset);
                let params = &mut words[params_offset as usize / 4..][..step.arguments.words.len()];
                params.copy_from_slice(&step.arguments.words);
                params[0] = slice.first as u32;
                StepSlice { workgroups: slice.workgroups, params_offset }
            });
            slices.push(step_slices.collect());
        }
        Ok((words, slices))
    }

    fn bind(
        &self,
        step: &Step,
        slices: &[StepSlice],
        buffers: &Buffers<'_>,
        params: &wgpu::Buffer,
    ) -> Result<Vec<Dispatch>, Error> {
        let declared = self.kernel(&step.variant)?;
        let bound = self.storage_bindings(step, &declared, buffers)?;
        let kernel = self.kernel_for(step, &declared, &bound)?;
        let indirect = step.indirect.map(|range| buffers.resolve(range)).transpose()?.flatten();
        let uniform = kernel.bindings.iter().find(|it| it.ty == wgpu::BufferBindingType::Uniform);
        let dispatches = slices.iter().map(|slice| {
            let params_size = 4 * step.arguments.words.len() as u64;
            let uniform =
                uniform.map(|it| entry(it.index, params, slice.params_offset, params_size));
            let storage =
                bound.iter().map(|it| entry(it.index, it.buffer, it.window.offset, it.window.size));
            let bind_group = self.context.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(step.variant.entry()),
                layout: &kernel.layout,
                entries: &storage.chain(uniform).collect::<Vec<_>>(),
            });
            Dispatch {
                pipeline: kernel.pipeline.clone(),
                bind_group,
                workgroups: slice.workgroups,
                indirect: indirect.map(|(buffer, window)| (buffer.clone(), window.offset)),
            }
        });
        Ok(dispatches.collect())
    }

    fn storage_bindings<'b>(
        &'b self,
        step: &Step,
        kernel: &'b Kernel,
        buffers: &'b Buffers<'_>,
    ) -> Result<Vec<Bound<'b>>, Error> {
        let storage = kernel.bindings.iter().filter(|it| it.ty != wgpu::BufferBindingType::Uniform);
        let bound = storage.map(|binding| {
            let (name, index, read_only) =
                (binding.name.as_str(), binding.index, binding.is_read_only());
            let given =
                step.arguments.bindings.iter().find(|it| name.strip_prefix("ups_") == Some(it.0));
            let (argument, place) = match (given, &self.context.fallbacks) {
                (Some(&(_, range)), _) => (self.name_of(range), buffers.resolve(range)?),
                (None, Some(counter)) if name == "ups_fallbacks" => {
                    ("counter", Some((counter, window(0, 4, 4)?)))
                }
                (None, _) => {
                    let message = format!("the plan binds nothing to `{name}`");
                    return Err(Error::Shader { file: step.variant.entry(), line: 0, message });
                }
            };
            let (buffer, window) =
                place.map_or_else(|| self.context.cache.placeholder(index, read_only), Ok)?;
            Ok(Bound { argument, name, index, read_only, buffer, window })
        });
        bound.collect()
    }

    /// A dispatch cannot both read-only bind and write one buffer, even in disjoint ranges, so such
    /// bindings are widened to writable. Writable bindings must then not overlap.
    fn kernel_for(
        &self,
        step: &Step,
        declared: &Arc<Kernel>,
        bound: &[Bound<'_>],
    ) -> Result<Arc<Kernel>, Error> {
        let is_written =
            |buffer| bound.iter().any(|other| !other.read_only && other.buffer == buffer);
        let writable: Vec<_> = bound.iter().filter(|it| is_written(it.buffer)).collect();
        for (index, second) in writable.iter().enumerate() {
            let mut earlier = writable[..index].iter();
            if let Some(first) =
                earlier.find(|it| it.buffer == second.buffer && it.window.overlaps(&second.window))
            {
                let alignment = self.profile().alignment();
                return Err(Error::TooClose {
                    first: first.argument,
                    second: second.argument,
                    alignment,
                });
            }
        }
        let widened: Vec<_> =
            writable.iter().filter(|it| it.read_only).map(|it| it.name.to_owned()).collect();
        if widened.is_empty() {
            return Ok(declared.clone());
        }
        self.kernel(&step.variant.clone().widen(widened))
    }
}

fn entry(binding: u32, buffer: &wgpu::Buffer, offset: u64, size: u64) -> wgpu::BindGroupEntry<'_> {
    let range = wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) };
    wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) }
}
