//! The first step of planning: checks the caller's slices and counts, and turns them into ranges.
//!
//! A builder calls one of these methods for each operand, with the operand's name for errors. Each slice must be in
//! a storage buffer, aligned to 4 bytes, in bounds and long enough. An operand that is written must not overlap any
//! other.

use super::planner::{Operand, Planner};
use crate::Error;
use crate::operand::{Buffer, Count, CountSource, Slice};
use crate::range::{Counted, Memory, Range};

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

    /// Like [`input`](Self::input), but for an array that is written, and perhaps also read.
    pub fn output(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        element_size: u64,
        len: u64,
    ) -> Result<Range, Error> {
        self.add_operand(Operand {
            written: true,
            ..checked_operand(name, slice, element_size, len)?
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
        let range = self.output(input_name, input, element_size, len)?;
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
        self.add_operand(Operand {
            written: true,
            small: true,
            ..checked_operand(name, slice, element_size, len)?
        })
    }

    /// Adds one read-only element of `size` bytes, which may lie right beside other operands.
    pub fn small_input(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        size: u64,
    ) -> Result<Range, Error> {
        self.add_operand(Operand { small: true, ..checked_operand(name, slice, size, 1)? })
    }

    /// Checks the builder's option `count`, which says how many of the `len` elements of the operand `name` are
    /// live. Without a count, all of them are.
    pub fn count(
        &mut self,
        count: Option<Count<'_>>,
        name: &'static str,
        len: u64,
    ) -> Result<Counted, Error> {
        self.count_called("count", count, name, len)
    }

    /// Like [`count`](Self::count), but for an option that errors call `argument`.
    pub fn count_called(
        &mut self,
        argument: &'static str,
        count: Option<Count<'_>>,
        name: &'static str,
        len: u64,
    ) -> Result<Counted, Error> {
        self.capacity = self.capacity.max(len);
        self.counted.get_or_insert(name);
        let (word, limit) = match count.map(|count| count.0) {
            None => (Range::NONE, len),
            Some(CountSource::Fixed(count)) => (Range::NONE, count.min(len)),
            Some(CountSource::Gpu(slice, _)) if slice.len() != 1 => {
                let reason = format!("it has a length of {}: name one `u32`", slice.len());
                return Err(Error::InvalidArgument { argument, reason });
            }
            Some(CountSource::Gpu(slice, most)) => {
                (self.small_input(argument, slice, 4)?, most.min(len))
            }
        };
        if limit > Self::MAX_LEN {
            return Err(Error::TooLong { argument: name, len: limit, max: Self::MAX_LEN });
        }
        Ok(Counted { word, limit: limit as u32 })
    }

    /// Adds a checked operand and returns its range. Fails if it overlaps an earlier one, and either is written.
    pub(super) fn add_operand(&mut self, operand: Operand) -> Result<Range, Error> {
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
}

/// Checks the whole of `slice`, and returns its first `len` elements as a read-only operand.
pub(super) fn checked_operand(
    argument: &'static str,
    slice: Slice<'_>,
    element_size: u64,
    len: u64,
) -> Result<Operand, Error> {
    let (buffer, buffer_size, is_storage) = match slice.buffer {
        Buffer::Wgpu(it) => {
            (Buffer::Wgpu(it.clone()), it.size(), it.usage().contains(wgpu::BufferUsages::STORAGE))
        }
        Buffer::Described(it) => (Buffer::Described(it), it.size, it.is_storage),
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
    Ok(Operand { name: argument, buffer, offset, size: bytes(len), written: false, small: false })
}
