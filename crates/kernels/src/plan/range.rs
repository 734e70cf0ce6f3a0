//! Byte ranges that a dispatch can bind.

/// Which memory a range lies in. The indices point into the planner's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Memory {
    None,
    Operand(usize),
    Scratch(usize),
    Private(usize),
}

/// Part of an operand, of scratch or of the plan's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub(super) memory: Memory,
    /// From the start of an operand's buffer, or else of the allocation, which is aligned.
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) alignment: u32,
}

impl Default for Range {
    fn default() -> Self {
        Self::NONE
    }
}

impl Range {
    /// For a binding that this dispatch does not touch.
    pub const NONE: Self = Self { memory: Memory::None, offset: 0, size: 0, alignment: 4 };

    /// The index of the first word within the binding.
    pub(super) fn at(&self) -> u32 {
        (self.offset % u64::from(self.alignment) / 4) as u32
    }

    /// Like [`at`](Self::at), but `UPS_NONE` for [`Range::NONE`].
    pub(crate) fn at_or_none(&self) -> u32 {
        if self.memory == Memory::None { u32::MAX } else { self.at() }
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// At most `size` bytes from `offset` on. Both are multiples of 4.
    #[must_use]
    pub fn part(&self, offset: u64, size: u64) -> Self {
        let offset = offset.min(self.size);
        Self { offset: self.offset + offset, size: size.min(self.size - offset), ..*self }
    }
}
