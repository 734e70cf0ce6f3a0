//! Checks arguments and collects dispatches, without touching the device.

use std::cell::Cell;

use upsweep_slicing::{Arena, Job};

use super::range::{Memory, Range};
use crate::Error;
use crate::context::Context;
use crate::operand::{Count, CountSource, Slice};
use crate::profile::{Profile, within_limit};
use crate::shader::{Params, Variant};

/// A caller's slice, checked.
pub(super) struct Operand {
    pub(super) name: &'static str,
    pub(super) buffer: wgpu::Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) written: bool,
    /// A count, total or status, which may sit closer to other operands than bindings can.
    pub(super) small: bool,
}

/// One kernel over some workgroups, which may take several dispatches.
pub(super) struct Step {
    pub(super) variant: Variant,
    pub(super) workgroups: u32,
    pub(super) indirect: Option<Range>,
    pub(super) params: Vec<u32>,
    pub(super) bindings: Vec<(&'static str, Range)>,
}

/// A checked [`Count`], as `common/count.wgsl` takes it.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    /// For the binding `ups_count_word`; its [`Range::at_or_none`] is `count_at`.
    pub word: Range,
    /// `count_limit`: the count itself, or the most that it can be.
    pub limit: u32,
}

impl Counted {
    /// A count known when planning.
    pub fn fixed(limit: u32) -> Self {
        Self { word: Range::NONE, limit }
    }

    /// Whether the count is on the GPU.
    pub fn is_on_gpu(&self) -> bool {
        self.word != Range::NONE
    }
}

/// Dispatch arguments that an earlier step writes.
#[derive(Clone, Copy, Debug)]
pub struct Indirect(pub Range);

/// Lays out a plan. Nothing is compiled or allocated before [`finish`](Self::finish), so the same
/// layout also answers [`scratch_size`](Self::scratch_size).
pub struct Planner<'a> {
    pub(super) context: &'a Context,
    pub(super) label: &'static str,
    pub(super) operands: Vec<Operand>,
    pub(super) scratch_sizes: Vec<u64>,
    pub(super) private_sizes: Vec<u64>,
    pub(super) steps: Vec<Step>,
    pub(super) prepared: Vec<Variant>,
    /// Whether it was a kernel that made [`finish`](Self::finish) fail.
    pub(super) has_unbuilt_kernel: Cell<bool>,
}

/// The size of `T` in words, or an error about `argument` if that is not a whole, positive number.
pub fn words_of<T>(argument: &'static str) -> Result<u32, Error> {
    let size = size_of::<T>();
    let words = u32::try_from(size / 4).ok().filter(|&words| words > 0 && size.is_multiple_of(4));
    words.ok_or_else(|| Error::InvalidArgument {
        argument,
        reason: format!("an element has {size} bytes: pad its type to a multiple of 4"),
    })
}

impl<'a> Planner<'a> {
    /// The longest operand, which leaves kernels room to round a `u32` index up to a whole tile.
    pub const MAX_LEN: u64 = (1 << 32) - (1 << 20);

    /// An empty plan. `label` names it in debuggers.
    pub fn new(context: &'a Context, label: &'static str) -> Self {
        Self {
            context,
            label,
            operands: Vec::new(),
            scratch_sizes: Vec::new(),
            private_sizes: Vec::new(),
            steps: Vec::new(),
            prepared: Vec::new(),
            has_unbuilt_kernel: Cell::new(false),
        }
    }

    /// What shapes this plan's kernels.
    pub fn profile(&self) -> &'a Profile {
        &self.context.profile
    }

    /// An array that is only read, and has at least `len` elements of `element_size` bytes.
    /// The range covers `len` elements, rounded up to whole words.
    pub fn input(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add(checked_operand(name, slice, element_size, len)?)
    }

    /// Like [`input`](Self::input), for an array that is written and perhaps read.
    pub fn output(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add(Operand { written: true, ..checked_operand(name, slice, element_size, len)? })
    }

    /// An input and its output. Without an output, or with one that starts where the input does,
    /// the operation is in place and both ranges are the same.
    pub fn input_and_output(
        &mut self,
        (input_name, input): (&'static str, Slice<'_>),
        (output_name, output): (&'static str, Option<Slice<'_>>),
        element_size: u64,
        len: u64,
    ) -> Result<(Range, Range), Error> {
        let output = output.unwrap_or(input);
        if (output.buffer(), output.offset()) != (input.buffer(), input.offset()) {
            let input = self.input(input_name, input, element_size, len)?;
            return Ok((input, self.output(output_name, output, element_size, len)?));
        }
        let range = self.output(input_name, input, element_size, len)?;
        checked_operand(output_name, output, element_size, len)?;
        Ok((range, range))
    }

    /// A result of `len` elements, such as a total, which may sit right beside other operands.
    /// Every run must write all of it. `None` gives [`Range::NONE`].
    pub fn result(
        &mut self,
        name: &'static str,
        slice: Option<Slice<'_>>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        let Some(slice) = slice else { return Ok(Range::NONE) };
        self.add(Operand {
            written: true,
            small: true,
            ..checked_operand(name, slice, element_size, len)?
        })
    }

    /// The live part of `len` elements.
    pub fn count(&mut self, count: Option<Count<'_>>, len: u64) -> Result<Counted, Error> {
        let (word, limit) = match count.map(|count| count.0) {
            None => (Range::NONE, len),
            Some(CountSource::Fixed(count)) => (Range::NONE, count.min(len)),
            Some(CountSource::Gpu(slice)) if slice.len() != 1 => {
                let reason = format!("it has a length of {}: name one `u32`", slice.len());
                return Err(Error::InvalidArgument { argument: "count", reason });
            }
            Some(CountSource::Gpu(slice)) => {
                (self.add(Operand { small: true, ..checked_operand("count", slice, 4, 1)? })?, len)
            }
        };
        if limit > Self::MAX_LEN {
            return Err(Error::TooLong { argument: "input", len: limit, max: Self::MAX_LEN });
        }
        Ok(Counted { word, limit: limit as u32 })
    }

    pub(super) fn add(&mut self, operand: Operand) -> Result<Range, Error> {
        let clash = self.operands.iter().find(|other| {
            (operand.written || other.written)
                && other.buffer == operand.buffer
                && operand.offset.max(other.offset)
                    < (operand.offset + operand.size).min(other.offset + other.size)
        });
        if let Some(other) = clash {
            return Err(Error::Overlap { first: other.name, second: operand.name });
        }
        let range = self.range(Memory::Operand(self.operands.len()), operand.offset, operand.size);
        self.operands.push(operand);
        Ok(range)
    }

    fn range(&self, memory: Memory, offset: u64, size: u64) -> Range {
        Range { memory, offset, size, alignment: self.profile().alignment() }
    }

    /// Temporary words, which hold garbage at the start of every run.
    pub fn scratch(&mut self, words: u64) -> Range {
        self.scratch_sizes.push(4 * words);
        self.range(Memory::Scratch(self.scratch_sizes.len() - 1), 0, 4 * words)
    }

    /// A small buffer of the plan's own: zero before the first run, and kept between runs.
    pub fn private(&mut self, words: u64) -> Range {
        self.private_sizes.push(4 * words);
        self.range(Memory::Private(self.private_sizes.len() - 1), 0, 4 * words)
    }

    /// Three private words for a step to write a grid to, within the workgroup limit.
    pub fn indirect(&mut self) -> Indirect {
        Indirect(self.private(3))
    }

    /// Whether `range` fits one binding.
    pub fn fits(&self, range: Range) -> bool {
        self.check_fits(range).is_ok()
    }

    /// Refuses a range that does not fit one binding. Every dispatch checks its bindings this way.
    pub fn check_fits(&self, range: Range) -> Result<(), Error> {
        let needed = 4 * u64::from(range.at()) + range.size;
        within_limit(
            self.name_of(range),
            "max_storage_buffer_binding_size",
            needed,
            self.profile().max_binding(),
        )
    }

    pub(super) fn name_of(&self, range: Range) -> &'static str {
        match range.memory {
            Memory::Operand(index) => self.operands[index].name,
            _ => "scratch",
        }
    }

    /// Cuts `len` elements into runs of whole tiles, each of which fits a binding with `margin`
    /// more bytes. Each run is its first element and its length.
    pub fn windows(
        &self,
        len: u64,
        tile: u32,
        element_size: u64,
        margin: u64,
    ) -> Result<Vec<(u64, u64)>, Error> {
        let profile = self.profile();
        let job = Job::new(len, tile, u32::MAX);
        let job = job.binding(
            element_size,
            profile.max_binding().saturating_sub(margin),
            profile.alignment(),
        );
        Ok(job.slice()?.slices.iter().map(|slice| (slice.first, slice.len)).collect())
    }

    /// Runs `variant` on `workgroups` workgroups, in as many dispatches as the device's limit asks
    /// for: a workgroup's index is `ups_params.first_workgroup + workgroup_id.x`. Bindings go by
    /// their WGSL names, and those that the entry point does not use are ignored.
    pub fn dispatch<P: Params>(
        &mut self,
        variant: Variant,
        workgroups: u32,
        params: &P,
        bindings: &[(&'static str, Range)],
    ) -> Result<(), Error> {
        debug_assert!(variant.takes::<P>());
        bindings.iter().try_for_each(|&(_, range)| self.check_fits(range))?;
        let mut words = vec![0];
        params.write(&mut words);
        words.resize(words.len().next_multiple_of(4), 0);
        self.steps.push(Step {
            variant,
            workgroups,
            indirect: None,
            params: words,
            bindings: bindings.to_vec(),
        });
        Ok(())
    }

    /// Like [`dispatch`](Self::dispatch), with the workgroup count read from the GPU.
    pub fn dispatch_indirect<P: Params>(
        &mut self,
        variant: Variant,
        arguments: Indirect,
        params: &P,
        bindings: &[(&'static str, Range)],
    ) -> Result<(), Error> {
        self.dispatch(variant, 1, params, bindings)?;
        self.steps.last_mut().into_iter().for_each(|step| step.indirect = Some(arguments.0));
        Ok(())
    }

    /// Compiles `variants` along with the plan, so that a later plan of another shape need not.
    pub fn prepare(&mut self, variants: Vec<Variant>) {
        self.prepared.extend(variants);
    }

    /// Bytes of shared scratch that the plan needs, wherever in its buffer that scratch starts.
    pub fn scratch_size(&self) -> Result<u64, Error> {
        let alignment = self.profile().alignment();
        let mut arena = Arena::new(alignment);
        for &size in self.scratch_sizes.iter().filter(|&&size| size > 0) {
            arena.push(size)?;
        }
        Ok(if arena.size() == 0 { 0 } else { arena.size() + u64::from(alignment) })
    }
}

/// Checks the whole slice, and returns its first `len` elements as a read-only array.
pub(super) fn checked_operand(
    argument: &'static str,
    slice: Slice<'_>,
    element_size: u64,
    len: u64,
) -> Result<Operand, Error> {
    let (buffer, offset) = (slice.buffer(), slice.offset());
    if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
        return Err(Error::MissingUsage { argument });
    }
    if !offset.is_multiple_of(4) {
        return Err(Error::Misaligned { argument, offset });
    }
    let bytes =
        |len: u64| len.saturating_mul(element_size).checked_next_multiple_of(4).unwrap_or(u64::MAX);
    let end = offset.saturating_add(bytes(slice.len()));
    if end > buffer.size() {
        return Err(Error::OutOfBounds { argument, end, buffer_size: buffer.size() });
    }
    if slice.len() < len {
        return Err(Error::TooShort { argument, len: slice.len(), needed: len });
    }
    // Scratch is measured in bytes, and no kernel counts those.
    if len > Planner::MAX_LEN && argument != "scratch" {
        return Err(Error::TooLong { argument, len, max: Planner::MAX_LEN });
    }
    Ok(Operand {
        name: argument,
        buffer: buffer.clone(),
        offset,
        size: bytes(len),
        written: false,
        small: false,
    })
}
