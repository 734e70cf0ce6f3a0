//! Binds byte ranges on a device whose bindings must start at aligned offsets.

use crate::error::{Error, non_zero};

/// The part of a buffer that one binding covers: a byte range, extended downwards to an aligned offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// The byte offset at which the binding starts.
    pub offset: u64,
    /// The binding's size in bytes, including `lead`.
    pub size: u64,
    /// The bytes between the start of the binding and the start of the range, which the kernel must skip.
    pub lead: u32,
}

impl Window {
    /// Whether two windows of one buffer share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.offset.max(other.offset) < (self.offset + self.size).min(other.offset + other.size)
    }
}

/// Returns the smallest binding that covers `size` bytes at `offset` and starts at a multiple of `alignment`.
///
/// # Errors
/// Fails if `alignment` is zero, or if the range ends past `u64::MAX`.
pub fn window(offset: u64, size: u64, alignment: u32) -> Result<Window, Error> {
    let lead = offset % non_zero(alignment, "alignment")?;
    offset.checked_add(size).ok_or(Error::Overflow("the end of the range"))?;
    Ok(Window { offset: offset - lead, size: size + lead, lead: lead as u32 })
}

/// Places byte ranges one after another in a buffer, each at an aligned offset so that it can be bound alone.
#[derive(Clone, Copy, Debug)]
pub struct Arena {
    alignment: u32,
    size: u64,
}

impl Arena {
    /// Makes an empty arena whose ranges will start at multiples of `alignment`.
    pub fn new(alignment: u32) -> Self {
        Self { alignment, size: 0 }
    }

    /// Adds a range of `size` bytes, and returns its offset.
    ///
    /// # Errors
    /// Fails if the alignment is zero, or if the arena would end past `u64::MAX`.
    pub fn push(&mut self, size: u64) -> Result<u64, Error> {
        const OVERFLOW: Error = Error::Overflow("the arena");
        let alignment = non_zero(self.alignment, "alignment")?;
        let offset = self.size.checked_next_multiple_of(alignment).ok_or(OVERFLOW)?;
        self.size = offset.checked_add(size).ok_or(OVERFLOW)?;
        Ok(offset)
    }

    /// The number of bytes up to the end of the last range.
    pub fn size(&self) -> u64 {
        self.size
    }
}
