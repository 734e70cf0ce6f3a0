//! Turns a planner's steps into a `Blueprint`: the buffers, bindings and dispatches that any WebGPU device can
//! follow.
//!
//! This is where WebGPU's rules are met, so that no job has to think about them. A binding starts at an aligned
//! offset, a dispatch has a limited number of workgroups, every binding that a kernel uses needs a buffer, and one
//! dispatch may not bind a buffer both read-only and writable.

use std::sync::Arc;

use upsweep_slicing::{Arena, Window, window};

use super::memory::{BufferId, Buffers, OwnBuffer, placeholder};
use super::operands::{CheckedOperand, checked_operand};
use super::planner::{Planner, Step};
use crate::shader::{Binding, Kernel, Variant};
use crate::slice::Buffer;
use crate::{Error, Slice};

/// A plan as plain data. `P` is the type of a pipeline, which differs between wgpu and the npm package.
pub struct Blueprint<P> {
    /// The name of the plan in profilers and debuggers.
    pub label: String,
    /// The buffer of each operand, and whether the operand is written.
    pub operands: Vec<(Buffer, bool)>,
    /// The buffers to create for the plan: its scratch, its private memory and its parameters.
    pub own: Vec<OwnBuffer>,
    /// The dispatches, in order.
    pub launches: Vec<Launch<P>>,
}

/// One dispatch of a blueprint.
pub struct Launch<P> {
    /// The kernel to run.
    pub kernel: Arc<Kernel<P>>,
    /// The entries of the dispatch's bind group.
    pub entries: Vec<Entry>,
    /// The number of workgroups in the x dimension.
    pub workgroups: u32,
    /// The numbers of workgroups in y and z, which are 1 except for a caller's own kernel.
    pub height_and_depth: [u32; 2],
    /// For an indirect dispatch, the buffer and the byte offset of the arguments that replace `workgroups`.
    pub indirect: Option<(BufferId, u64)>,
}

/// One entry of a bind group.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The number in the shader's `@binding`.
    pub binding: u32,
    /// The buffer to bind.
    pub buffer: BufferId,
    /// The byte offset at which the binding starts, which is aligned.
    pub offset: u64,
    /// The size of the binding in bytes.
    pub size: u64,
}

/// One of the dispatches into which a step is cut.
struct StepSlice {
    workgroups: u32,
    /// The byte offset of this dispatch's parameters in the uniform buffer.
    params_offset: u64,
}

/// A storage binding of a step's kernel, with the memory that it gets.
struct StorageBinding<'a> {
    /// The operand's name, for errors.
    argument: &'static str,
    binding: &'a Binding,
    buffer: BufferId,
    window: Window,
}

impl Planner<'_> {
    /// Ends the layout, after which no job may be added. If `scratch` is given, with its length in bytes, the plan
    /// uses that instead of allocating its own.
    pub fn end_layout(&mut self, scratch: Option<Slice<'_>>) -> Result<(), Error> {
        if let Some(slice) = scratch {
            let operand = checked_operand("scratch", slice, 1, self.scratch_size()?)?;
            self.shared_scratch = self.add_operand(CheckedOperand { written: true, ..operand })?;
        }
        self.relocate_crowded_operands()
    }

    /// Makes the blueprint. Call [`end_layout`](Self::end_layout) first. `kernel_of` looks up the kernel of a
    /// variant, which says what that variant binds.
    pub fn blueprint<P>(
        &self,
        kernel_of: impl Fn(&Variant) -> Result<Arc<Kernel<P>>, Error>,
    ) -> Result<Blueprint<P>, Error> {
        let mut buffers = Buffers::new(self)?;
        let (words, slices) = self.lay_out_params()?;
        let params = buffers.add(4 * words.len() as u64, wgpu::BufferUsages::UNIFORM, &words)?;
        let mut launches = Vec::new();
        // A step without workgroups has no slices, and its kernel is never looked up.
        for (step, slices) in self.layout.steps.iter().zip(slices).filter(|it| !it.1.is_empty()) {
            let declared = kernel_of(&step.variant)?;
            let bound = self.storage_bindings(step, &declared.bindings, &buffers)?;
            let kernel = match self.bindings_to_widen(&bound)? {
                names if names.is_empty() => declared.clone(),
                names if step.variant.is_callers() => {
                    let reason = format!(
                        "`{}` is only read, but the kernel writes its buffer: declare it `read_write`",
                        names[0]
                    );
                    return Err(Error::InvalidArgument { argument: "binding", reason });
                }
                names => kernel_of(&step.variant.clone().widen(names))?,
            };
            let indirect = step.indirect.map(|range| buffers.resolve(range)).transpose()?.flatten();
            let uniform = kernel.bindings.iter().find(|it| step.is_params(it));
            for it in bound.iter().filter(|it| it.binding.is_uniform()) {
                buffers.allow_uniform(it.buffer);
            }
            launches.extend(slices.iter().map(|slice| {
                let uniform = uniform.map(|it| Entry {
                    binding: it.index,
                    buffer: params,
                    offset: slice.params_offset,
                    size: 4 * step.arguments.words.len() as u64,
                });
                Launch {
                    kernel: kernel.clone(),
                    entries: bound.iter().map(StorageBinding::entry).chain(uniform).collect(),
                    workgroups: slice.workgroups,
                    height_and_depth: step.height_and_depth,
                    indirect: indirect.map(|(buffer, window)| (buffer, window.offset)),
                }
            }));
        }
        let operands =
            self.layout.operands.iter().map(|it| (it.buffer.clone(), it.written)).collect();
        Ok(Blueprint { label: self.layout.label.to_string(), operands, own: buffers.own, launches })
    }

    /// Cuts each step into dispatches that keep the limit on workgroups, and gives each dispatch its own copy of
    /// the step's parameters. Returns the words of the uniform buffer, and the dispatches of each step.
    fn lay_out_params(&self) -> Result<(Vec<u32>, Vec<Vec<StepSlice>>), Error> {
        let alignment = self.profile().limits.min_uniform_buffer_offset_alignment;
        let mut arena = Arena::new(alignment);
        let (mut words, mut slices) = (Vec::new(), Vec::new());
        for step in &self.layout.steps {
            let max_workgroups = self.profile().max_workgroups();
            let input = upsweep_slicing::Job::new(step.workgroups.into(), 1, max_workgroups);
            let slicing = input.params(4 * step.arguments.words.len() as u32, alignment).slice()?;
            let start = arena.push(slicing.uniform_size)?;
            words.resize(arena.size() as usize / 4, 0);
            let step_slices = slicing.slices.iter().map(|slice| {
                let params_offset = start + u64::from(slice.uniform_offset);
                let params = &mut words[params_offset as usize / 4..][..step.arguments.words.len()];
                params.copy_from_slice(&step.arguments.words);
                // The first word of the parameters is always `first_workgroup`.
                params[0] = slice.first as u32;
                StepSlice { workgroups: slice.workgroups, params_offset }
            });
            slices.push(step_slices.collect());
        }
        Ok((words, slices))
    }

    /// Finds the memory for each storage binding that a step's kernel uses. The binding `ups_NAME` gets the range
    /// in the parameter field `NAME`, or a placeholder if that range is empty.
    fn storage_bindings<'b>(
        &self,
        step: &Step,
        bindings: &'b [Binding],
        buffers: &Buffers<'_>,
    ) -> Result<Vec<StorageBinding<'b>>, Error> {
        let bound = bindings.iter().filter(|it| !step.is_params(it)).map(|binding| {
            let name = binding.name.as_str();
            let given =
                step.arguments.bindings.iter().find(|it| name.strip_prefix("ups_") == Some(it.0));
            let numbered = step.numbered.iter().find(|it| it.0 == binding.index);
            let (argument, place) = match given.map(|it| it.1).or(numbered.map(|it| it.1)) {
                Some(range) => (self.name_of(range), buffers.resolve(range)?),
                // Only kernels that the tests build with forced stalls have this binding.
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
            Ok(StorageBinding { argument, binding, buffer, window })
        });
        bound.collect()
    }

    /// Returns the names of the read-only bindings that must be declared writable ("widened"). One dispatch may not
    /// bind a buffer both read-only and writable, even in disjoint ranges, so every binding of a buffer that is
    /// written has to be writable. Fails if two such bindings overlap, which browsers forbid.
    fn bindings_to_widen(&self, bound: &[StorageBinding<'_>]) -> Result<Vec<String>, Error> {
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

impl Step {
    /// Whether `binding` holds the step's parameters. A caller's own kernel has none, and binds its uniforms itself.
    fn is_params(&self, binding: &Binding) -> bool {
        binding.is_uniform() && !self.variant.is_callers()
    }
}

impl StorageBinding<'_> {
    fn entry(&self) -> Entry {
        let Window { offset, size, .. } = self.window;
        Entry { binding: self.binding.index, buffer: self.buffer, offset, size }
    }
}
