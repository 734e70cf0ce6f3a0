//! The first step of planning: checks the caller's slices, and turns them into ranges.
//!
//! A builder calls one of these methods for each operand, with the operand's name for errors. Each slice must be in
//! a storage buffer, aligned to 4 bytes, in bounds and long enough. An operand that is written must not overlap any
//! other.

use super::counts::OutputCount;
use super::planner::Planner;
use crate::Error;
use crate::range::{Memory, Range};
use crate::slice::{ArrayCount, ArrayInfo, Buffer, Slice, Word, element_of};

/// One of the caller's slices, after it has been checked.
#[derive(Clone)]
pub(crate) struct CheckedOperand {
    /// The name of the argument, for errors.
    pub(crate) name: &'static str,
    pub(crate) buffer: Buffer,
    /// The offset in the buffer, in bytes.
    pub(super) offset: u64,
    /// The bytes that the operation uses, rounded up to whole words.
    pub(crate) size: u64,
    /// Whether the operation depends on what the operand held before.
    pub(crate) read: bool,
    pub(crate) written: bool,
    /// Whether this is a count, a total or the like, which may lie closer to other operands than bindings can. The
    /// planner moves such an operand to a private buffer if it has to.
    pub(super) small: bool,
    /// Whether this is the count of an input array. The operation may also write it, as the count of an output. It
    /// then reads a private copy of the earlier value.
    pub(super) is_followed_count: bool,
    /// For an output that is an array, how its count is to be set.
    pub(super) array: Option<ArrayOutput>,
}

/// An array that an operation fills.
#[derive(Clone)]
pub(super) struct ArrayOutput {
    /// The array's whole length.
    pub(super) len: u64,
    pub(super) place: ArrayCount,
    pub(super) count: OutputCount,
}

impl CheckedOperand {
    fn overlaps(&self, buffer: &Buffer, offset: u64, size: u64) -> bool {
        self.buffer == *buffer
            && offset.max(self.offset) < (offset + size).min(self.offset + self.size)
    }

    /// Whether the operation overwrites `word` through this operand.
    pub(crate) fn overwrites(&self, word: &Word) -> bool {
        self.written && self.overlaps(&word.buffer, word.offset, 4)
    }

    /// Returns the place of the operand's first word.
    pub(crate) fn word(&self) -> Word {
        Word { buffer: self.buffer.clone(), offset: self.offset }
    }
}

/// Checks the whole of `slice`, and returns its first `len` elements as an operand that is only written.
fn checked_output(
    argument: &'static str,
    slice: Slice<'_>,
    element_size: u64,
    len: u64,
) -> Result<CheckedOperand, Error> {
    let operand = checked_operand(argument, slice, element_size, len)?;
    let array = slice.array.map(|array| ArrayOutput {
        len: slice.len,
        place: array.count.clone(),
        // Unless the builder says otherwise, all that it asks for is written.
        count: OutputCount::fixed(len * element_size / array.element.size.max(1) as u64),
    });
    Ok(CheckedOperand { read: false, written: true, array, ..operand })
}

/// Fails if an element of `words` words is too large for one thread to move or compare in a loop.
///
/// Debian 12's lavapipe silently leaves a thread's loops after 65,535 iterations in all. The limit here keeps a
/// kernel below that if each of its threads takes up to eight elements.
pub fn check_moved_words(argument: &'static str, words: u32) -> Result<(), Error> {
    const MAX_WORDS: u32 = 4096;
    if words <= MAX_WORDS {
        return Ok(());
    }
    let (size, most) = (4 * u64::from(words), 4 * MAX_WORDS);
    let reason =
        format!("an element has {size} bytes: keep to {most}, or work on indices and then gather");
    Err(Error::InvalidArgument { argument, reason })
}

impl Planner<'_> {
    /// Adds an array that is only read. The slice must have at least `len` elements of `element_size` bytes. The
    /// returned range covers `len` elements, rounded up to whole words.
    pub fn input(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add_operand(checked_operand(name, slice, element_size, len)?)
    }

    /// Like [`input`](Self::input), but for an array that is written. If the caller gave an `Array`, its count becomes
    /// `len`, unless [`set_count`](Self::set_count) says otherwise.
    pub fn output(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add_operand(checked_output(name, slice, element_size, len)?)
    }

    /// Like [`input`](Self::input), but for an array that is changed in place. An `Array` keeps its count.
    pub fn in_place(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        let operand = checked_operand(name, slice, element_size, len)?;
        self.add_operand(CheckedOperand { written: true, ..operand })
    }

    /// Like [`output`](Self::output), but for an array that is added to, so that its earlier contents matter.
    pub fn accumulator(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add_operand(CheckedOperand {
            read: true,
            ..checked_output(name, slice, element_size, len)?
        })
    }

    /// Adds an input and its output, and returns their ranges. If there is no output, or it starts where the input
    /// does, the operation works in place and the two ranges are equal.
    pub fn input_and_output(
        &mut self,
        (input_name, input): (&'static str, Slice<'_>),
        (output_name, output): (&'static str, Option<Slice<'_>>),
        element_size: u64,
        len: u64,
    ) -> Result<(Range, Range), Error> {
        let output = output.unwrap_or(input);
        if (output.buffer, output.offset()) != (input.buffer, input.offset()) {
            let input = self.input(input_name, input, element_size, len)?;
            return Ok((input, self.output(output_name, output, element_size, len)?));
        }
        let range = self.in_place(input_name, input, element_size, len)?;
        checked_operand(output_name, output, element_size, len)?;
        Ok((range, range))
    }

    /// Adds a small output of `len` elements, such as a total, which may lie right beside other operands. Returns
    /// [`Range::NONE`] if there is no `slice`.
    ///
    /// Every run must write all of the range, because the planner may substitute a private buffer and copy the
    /// whole of that to the caller's.
    pub fn result(
        &mut self,
        name: &'static str,
        slice: Option<Slice<'_>>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        let Some(slice) = slice else { return Ok(Range::NONE) };
        self.add_operand(CheckedOperand {
            small: true,
            ..checked_output(name, slice, element_size, len)?
        })
    }

    /// Like [`result`](Self::result), for a record of `len` units of `unit` bytes. The length of a plain slice counts
    /// such units, whereas an array may have elements of any size.
    pub fn record_result(
        &mut self,
        name: &'static str,
        slice: Option<Slice<'_>>,
        unit: u64,
        len: u64,
    ) -> Result<Range, Error> {
        let size = slice.and_then(element_of).map_or(unit, |it| it.size.max(1) as u64);
        self.result(name, slice, size, (unit * len).div_ceil(size))
    }

    /// Adds one read-only element of `size` bytes, which may lie right beside other operands.
    pub fn small_input(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        size: u64,
    ) -> Result<Range, Error> {
        self.add_operand(CheckedOperand { small: true, ..checked_operand(name, slice, size, 1)? })
    }

    /// Adds a checked operand and returns its range. Fails if it overlaps an earlier one, and either is written.
    pub(crate) fn add_operand(&mut self, operand: CheckedOperand) -> Result<Range, Error> {
        let clash = self.layout.operands.iter().find(|other| {
            (operand.written || other.written)
                && !(operand.is_followed_count || other.is_followed_count)
                && other.overlaps(&operand.buffer, operand.offset, operand.size)
        });
        if let Some(other) = clash {
            return Err(Error::Overlap { first: other.name, second: operand.name });
        }
        let range =
            self.range(Memory::Operand(self.layout.operands.len()), operand.offset, operand.size);
        self.layout.operands.push(operand);
        Ok(range)
    }
}

/// Checks the whole of `slice`, and returns its first `len` elements as a read-only operand.
pub(crate) fn checked_operand(
    argument: &'static str,
    slice: Slice<'_>,
    element_size: u64,
    len: u64,
) -> Result<CheckedOperand, Error> {
    let slice = with_element_size(argument, slice, element_size, len)?;
    let (buffer_size, is_storage) = match slice.buffer {
        Buffer::Wgpu(it) => (it.size(), it.usage().contains(wgpu::BufferUsages::STORAGE)),
        Buffer::Described(it) => (it.size, it.is_storage),
        Buffer::Temporary(it) => (it.size, true),
    };
    let offset = slice.offset();
    if !is_storage {
        return Err(Error::MissingUsage { argument });
    }
    if !offset.is_multiple_of(4) {
        return Err(Error::Misaligned { argument, offset });
    }
    let bytes =
        |len: u64| len.saturating_mul(element_size).checked_next_multiple_of(4).unwrap_or(u64::MAX);
    let end = offset.saturating_add(bytes(slice.len()));
    if end > buffer_size {
        return Err(Error::OutOfBounds { argument, end, buffer_size });
    }
    if slice.len() < len {
        return Err(Error::TooShort { argument, len: slice.len(), needed: len });
    }
    // Scratch is exempt: its length is in bytes, and no kernel indexes it as a whole.
    if len > Planner::MAX_LEN && argument != "scratch" {
        return Err(Error::TooLong { argument, len, max: Planner::MAX_LEN });
    }
    Ok(CheckedOperand {
        name: argument,
        buffer: slice.buffer.owned(),
        offset,
        size: bytes(len),
        read: true,
        written: false,
        small: false,
        is_followed_count: false,
        array: None,
    })
}

/// Fails if `slice` is an array whose elements do not have `element_size` bytes. Where only one element is wanted, such
/// as a block of parameters, the whole array may also make up that element.
fn with_element_size<'a>(
    argument: &'static str,
    slice: Slice<'a>,
    element_size: u64,
    len: u64,
) -> Result<Slice<'a>, Error> {
    let Some(ArrayInfo { element, type_name, .. }) = slice.array else { return Ok(slice) };
    match element.size as u64 {
        size if size == element_size => Ok(slice),
        size if len == 1 && size.saturating_mul(slice.len) == element_size => {
            Ok(Slice { len: 1, ..slice })
        }
        size => {
            let reason = format!(
                "it is an array of `{type_name}`, which has {size} bytes: give elements of {element_size} bytes"
            );
            Err(Error::InvalidArgument { argument, reason })
        }
    }
}
