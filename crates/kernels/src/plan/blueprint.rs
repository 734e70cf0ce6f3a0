//! Turns a laid-out plan into the buffers, bindings and dispatches that any WebGPU device can follow.

use std::sync::Arc;

use upsweep_slicing::{Arena, Job, Window, window};

use super::memory::{BufferId, Buffers, OwnBuffer, placeholder};
use super::operands::{Operand, checked_operand};
use super::planner::{Planner, Step};
use crate::operand::Buffer;
use crate::shader::{Binding, Kernel, Variant};
use crate::{Error, Slice};

/// A plan as plain data, with pipelines of type `P`.
#[allow(missing_docs)]
pub struct Blueprint<P> {
    pub label: String,
    /// The buffer of each operand, and whether the operand is written.
    pub operands: Vec<(Buffer, bool)>,
    pub own: Vec<OwnBuffer>,
    pub launches: Vec<Launch<P>>,
}

/// One dispatch.
#[allow(missing_docs)]
pub struct Launch<P> {
    pub kernel: Arc<Kernel<P>>,
    pub entries: Vec<Entry>,
    pub workgroups: u32,
    /// Arguments that replace `workgroups`, and their offset.
    pub indirect: Option<(BufferId, u64)>,
}

/// One binding of a dispatch.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Entry {
    pub binding: u32,
    pub buffer: BufferId,
    pub offset: u64,
    pub size: u64,
}

/// One dispatch of a step.
struct StepSlice {
    workgroups: u32,
    params_offset: u64,
}

/// A storage binding of a step.
struct Bound<'a> {
    argument: &'static str,
    binding: &'a Binding,
    buffer: BufferId,
    window: Window,
}

impl Planner<'_> {
    /// Ends the layout. `scratch`, measured in bytes, replaces the plan's own.
    pub fn settle(&mut self, scratch: Option<Slice<'_>>) -> Result<(), Error> {
        if let Some(slice) = scratch {
            let operand = checked_operand("scratch", slice, 1, self.scratch_size()?)?;
            self.shared_scratch = self.add(Operand { written: true, ..operand })?;
        }
        self.detour_crowded_operands()
    }

    /// That of a [settled](Self::settle) layout, given the `kernel_of` each variant.
    pub fn blueprint<P>(
        &self,
        kernel_of: impl Fn(&Variant) -> Result<Arc<Kernel<P>>, Error>,
    ) -> Result<Blueprint<P>, Error> {
        let mut buffers = Buffers::new(self)?;
        let (words, slices) = self.lay_out_params()?;
        let params = buffers.add(4 * words.len() as u64, wgpu::BufferUsages::UNIFORM, &words)?;
        let mut launches = Vec::new();
        for (step, slices) in self.steps.iter().zip(slices).filter(|it| !it.1.is_empty()) {
            let declared = kernel_of(&step.variant)?;
            let bound = self.storage_bindings(step, &declared.bindings, &buffers)?;
            let kernel = match self.widened(&bound)? {
                names if names.is_empty() => declared.clone(),
                names => kernel_of(&step.variant.clone().widen(names))?,
            };
            let indirect = step.indirect.map(|range| buffers.resolve(range)).transpose()?.flatten();
            let uniform = kernel.bindings.iter().find(|it| it.is_uniform());
            launches.extend(slices.iter().map(|slice| {
                let uniform = uniform.map(|it| Entry {
                    binding: it.index,
                    buffer: params,
                    offset: slice.params_offset,
                    size: 4 * step.arguments.words.len() as u64,
                });
                Launch {
                    kernel: kernel.clone(),
                    entries: bound.iter().map(Bound::entry).chain(uniform).collect(),
                    workgroups: slice.workgroups,
                    indirect: indirect.map(|(buffer, window)| (buffer, window.offset)),
                }
            }));
        }
        let operands = self.operands.iter().map(|it| (it.buffer.clone(), it.written)).collect();
        Ok(Blueprint { label: self.label.to_string(), operands, own: buffers.own, launches })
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

    fn storage_bindings<'b>(
        &self,
        step: &Step,
        bindings: &'b [Binding],
        buffers: &Buffers<'_>,
    ) -> Result<Vec<Bound<'b>>, Error> {
        let bound = bindings.iter().filter(|it| !it.is_uniform()).map(|binding| {
            let name = binding.name.as_str();
            let given =
                step.arguments.bindings.iter().find(|it| name.strip_prefix("ups_") == Some(it.0));
            let (argument, place) = match given {
                Some(&(_, range)) => (self.name_of(range), buffers.resolve(range)?),
                None if name == "ups_fallbacks" => {
                    ("counter", Some((BufferId::Fallbacks, window(0, 4, 4)?)))
                }
                None => {
                    let message = format!("the plan binds nothing to `{name}`");
                    return Err(Error::Shader { file: step.variant.entry(), line: 0, message });
                }
            };
            let (buffer, window) =
                place.map_or_else(|| placeholder(binding.index, binding.is_read_only()), Ok)?;
            Ok(Bound { argument, binding, buffer, window })
        });
        bound.collect()
    }

    /// A dispatch cannot both read-only bind and write one buffer, even in disjoint ranges, so these
    /// bindings are widened to writable. Writable bindings must then not overlap.
    fn widened(&self, bound: &[Bound<'_>]) -> Result<Vec<String>, Error> {
        let is_written =
            |buffer| bound.iter().any(|it| !it.binding.is_read_only() && it.buffer == buffer);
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
        let read_only = writable.iter().filter(|it| it.binding.is_read_only());
        Ok(read_only.map(|it| it.binding.name.clone()).collect())
    }
}

impl Bound<'_> {
    fn entry(&self) -> Entry {
        let Window { offset, size, .. } = self.window;
        Entry { binding: self.binding.index, buffer: self.buffer, offset, size }
    }
}
