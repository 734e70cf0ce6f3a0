//! Checks the caller's slices and counts.

use super::planner::{Counted, Planner};
use super::range::{Memory, Range};
use crate::Error;
use crate::operand::{Buffer, Count, CountSource, Slice};

/// A caller's slice, checked.
pub(super) struct Operand {
    pub(super) name: &'static str,
    pub(super) buffer: Buffer,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) written: bool,
    /// A count, total or status, which may sit closer to other operands than bindings can.
    pub(super) small: bool,
}

/// Refuses an element that is too large for one thread to move or compare. Debian 12's lavapipe leaves a
/// thread's loops after 65,535 turns in all, and a thread takes up to eight elements.
pub fn check_moved_words(argument: &'static str, words: u32) -> Result<(), Error> {
    const MOST: u32 = 4096;
    if words <= MOST {
        return Ok(());
    }
    let (size, most) = (4 * u64::from(words), 4 * MOST);
    let reason =
        format!("an element has {size} bytes: keep to {most}, or work on indices and then gather");
    Err(Error::InvalidArgument { argument, reason })
}

impl Planner<'_> {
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
        if (output.buffer, output.offset()) != (input.buffer, input.offset()) {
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

    /// One element of `size` bytes that is only read, and may sit right beside other operands.
    pub fn block(
        &mut self,
        name: &'static str,
        slice: Slice<'_>,
        size: u64,
    ) -> Result<Range, Error> {
        self.add(Operand { small: true, ..checked_operand(name, slice, size, 1)? })
    }

    /// The live part of the `len` elements of the operand `name`.
    pub fn count(
        &mut self,
        count: Option<Count<'_>>,
        name: &'static str,
        len: u64,
    ) -> Result<Counted, Error> {
        self.count_called("count", count, name, len)
    }

    /// The same for an option of another name.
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
            Some(CountSource::Gpu(slice, most)) => (self.block(argument, slice, 4)?, most.min(len)),
        };
        if limit > Self::MAX_LEN {
            return Err(Error::TooLong { argument: name, len: limit, max: Self::MAX_LEN });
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
}

/// Checks the whole slice, and returns its first `len` elements as a read-only array.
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
    // Scratch is measured in bytes, and no kernel counts those.
    if len > Planner::MAX_LEN && argument != "scratch" {
        return Err(Error::TooLong { argument, len, max: Planner::MAX_LEN });
    }
    Ok(Operand { name: argument, buffer, offset, size: bytes(len), written: false, small: false })
}
