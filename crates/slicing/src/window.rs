//! Byte ranges and the aligned bindings around them.

use crate::{Error, non_zero};

/// The smallest aligned binding that holds a byte range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// Where the binding starts.
    pub offset: u64,
    /// The binding's size, `lead` included.
    pub size: u64,
    /// Bytes between the start of the binding and the start of the range.
    pub lead: u32,
}

impl Window {
    /// Whether two windows of one buffer share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.offset.max(other.offset) < (self.offset + self.size).min(other.offset + other.size)
    }
}

/// The binding for `size` bytes at `offset`, where bindings start at multiples of `alignment`.
///
/// # Errors
/// `alignment` is zero, or the range ends past `u64::MAX`.
pub fn window(offset: u64, size: u64, alignment: u32) -> Result<Window, Error> {
    let lead = offset % non_zero(alignment, "alignment")?;
    offset.checked_add(size).ok_or(Error::Overflow("the end of the range"))?;
    Ok(Window { offset: offset - lead, size: size + lead, lead: lead as u32 })
}

/// Lays byte ranges out one after another, each at an aligned offset.
#[derive(Clone, Copy, Debug)]
pub struct Arena {
    alignment: u32,
    size: u64,
}

impl Arena {
    /// An empty arena.
    pub fn new(alignment: u32) -> Self {
        Self { alignment, size: 0 }
    }

    /// Adds a range and returns its offset.
    ///
    /// # Errors
    /// The alignment is zero, or the arena would end past `u64::MAX`.
    pub fn push(&mut self, size: u64) -> Result<u64, Error> {
        const OVERFLOW: Error = Error::Overflow("the arena");
        let alignment = non_zero(self.alignment, "alignment")?;
        let offset = self.size.checked_next_multiple_of(alignment).ok_or(OVERFLOW)?;
        self.size = offset.checked_add(size).ok_or(OVERFLOW)?;
        Ok(offset)
    }

    /// Where the last range ends.
    pub fn size(&self) -> u64 {
        self.size
    }
}
