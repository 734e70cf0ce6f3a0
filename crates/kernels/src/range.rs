//! `Range` and `Counted`: what a caller's `Slice` and `Count` become once the planner has checked them.
//!
//! Jobs work on ranges alone, so the same job can run on a caller's operand, on scratch or on a buffer of the
//! plan's own. A range refers to its memory by an index, because most of that memory does not exist until the plan
//! is finished.

/// The memory that a range lies in. Each index points into the planner's list of that kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// No memory: see [`Range::NONE`].
    None,
    /// The buffer of one of the caller's operands.
    Operand(usize),
    /// Temporary memory, which holds garbage before each run.
    Scratch(usize),
    /// A buffer of the plan's own, which keeps its contents between runs.
    Private(usize),
}

/// Some bytes that a dispatch can bind: part of an operand, of scratch or of a buffer of the plan's own.
///
/// A range may start at any multiple of 4, but a binding must start at a multiple of the device's alignment. So the
/// planner binds from the aligned offset below the range, and tells the kernel at which word of the binding the
/// range starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub(crate) memory: Memory,
    /// The offset in bytes. For an operand it counts from the start of the buffer. For other memory it counts from
    /// the start of the allocation, which is aligned.
    pub(crate) offset: u64,
    /// The size in bytes.
    pub(crate) size: u64,
    /// The device's alignment for storage bindings.
    pub(crate) alignment: u32,
}

impl Default for Range {
    fn default() -> Self {
        Self::NONE
    }
}

impl Range {
    /// The range of an operand that is absent. The dispatch must not touch its binding, which gets a placeholder.
    pub const NONE: Self = Self { memory: Memory::None, offset: 0, size: 0, alignment: 4 };

    /// The index of the range's first word within its binding.
    pub(crate) fn at(&self) -> u32 {
        (self.offset % u64::from(self.alignment) / 4) as u32
    }

    /// The value of the parameter `NAME_at`: [`at`](Self::at), or the shaders' `UPS_NONE` for [`Range::NONE`].
    pub(crate) fn at_or_none(&self) -> u32 {
        if self.memory == Memory::None { u32::MAX } else { self.at() }
    }

    /// Whether the range starts at a multiple of 16 bytes, so that a kernel can bind it as an array of `vec4u`.
    pub fn starts_a_vector(&self) -> bool {
        self.at().is_multiple_of(4)
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Returns the `size` bytes that start `offset` bytes into this range, cut off at its end. Both numbers must be
    /// multiples of 4.
    #[must_use]
    pub fn part(&self, offset: u64, size: u64) -> Self {
        let offset = offset.min(self.size);
        Self { offset: self.offset + offset, size: size.min(self.size - offset), ..*self }
    }
}

/// A checked [`Count`](crate::Count). As a field of a parameter struct, it provides what the shaders' `ups_count()`
/// reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counted {
    /// The `u32` that holds the count if it is on the GPU, and otherwise [`Range::NONE`].
    pub word: Range,
    /// The count itself if it is fixed, and otherwise the limit to which kernels clamp it.
    pub limit: u32,
}

impl Counted {
    /// Makes a count that is known when planning.
    pub fn fixed(limit: u32) -> Self {
        Self { word: Range::NONE, limit }
    }

    /// Whether the count is on the GPU.
    pub fn is_on_gpu(&self) -> bool {
        self.word != Range::NONE
    }
}
