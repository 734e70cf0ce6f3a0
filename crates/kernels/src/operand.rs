//! How callers name their data.

use std::sync::atomic::{AtomicUsize, Ordering};

/// A run of elements in a buffer with `STORAGE` usage. The operation decides the element type.
///
/// The byte offset is any multiple of 4, and no padding is needed. Operands may share a buffer;
/// two arrays in one buffer must not share a block of `min_storage_buffer_offset_alignment` bytes
/// when the operation writes to that buffer. Counts and totals may sit anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice<'a> {
    pub(crate) buffer: Buffer<&'a wgpu::Buffer>,
    offset: u64,
    len: u64,
}

/// One of wgpu's buffers, borrowed or owned, or one that is only described.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Buffer<B = wgpu::Buffer> {
    Wgpu(B),
    Described(DescribedBuffer),
}

/// All that planning needs of a buffer that wgpu does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct DescribedBuffer {
    /// What tells it from the others.
    pub id: usize,
    pub size: u64,
    pub is_storage: bool,
}

impl DescribedBuffer {
    /// As [`Slice::at`].
    pub fn slice(self, offset: u64, len: u64) -> Slice<'static> {
        Slice { buffer: Buffer::Described(self), offset, len }
    }
}

/// `slice`, counted in other elements.
pub fn with_len(slice: Slice<'_>, len: u64) -> Slice<'_> {
    Slice { len, ..slice }
}

/// Lets callers pass whichever integer type they have. A negative length is out of any bounds.
pub fn length(len: impl TryInto<u64>) -> u64 {
    len.try_into().unwrap_or(u64::MAX)
}

impl<'a> Slice<'a> {
    /// The first `len` elements of `buffer`.
    pub fn new(buffer: &'a wgpu::Buffer, len: impl TryInto<u64>) -> Self {
        Self::at(buffer, 0, len)
    }

    /// `len` elements that start `offset` bytes into `buffer`.
    pub fn at(buffer: &'a wgpu::Buffer, offset: u64, len: impl TryInto<u64>) -> Self {
        Self { buffer: Buffer::Wgpu(buffer), offset, len: length(len) }
    }

    /// `len` elements of a buffer of their own that does not exist yet. It serves a builder's `scratch_size`
    /// and `warm_up`, and `plan` refuses it.
    pub fn placeholder(len: impl TryInto<u64>) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let id = MADE.fetch_add(1, Ordering::Relaxed);
        DescribedBuffer { id, size: u64::MAX - 1, is_storage: true }.slice(0, length(len))
    }

    /// The buffer.
    ///
    /// # Panics
    /// If it is a [`placeholder`](Self::placeholder).
    pub fn buffer(&self) -> &'a wgpu::Buffer {
        match self.buffer {
            Buffer::Wgpu(buffer) => buffer,
            Buffer::Described(_) => panic!("a placeholder has no buffer"),
        }
    }

    /// The offset in bytes.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The length in elements.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// How many of a slice's elements are live. It is clamped to the slice, and zero is valid.
#[derive(Clone, Copy, Debug)]
pub struct Count<'a>(pub(crate) CountSource<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum CountSource<'a> {
    Fixed(u64),
    /// With the most that it counts as.
    Gpu(Slice<'a>, u64),
}

impl<'a> Count<'a> {
    /// A number known when planning. A negative one counts as zero.
    pub fn fixed(count: impl TryInto<u64>) -> Self {
        Self(CountSource::Fixed(count.try_into().unwrap_or(0)))
    }

    /// The `u32` that lies `offset` bytes into `buffer` each time the plan runs.
    pub fn gpu(buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self(CountSource::Gpu(Slice::at(buffer, offset, 1), u64::MAX))
    }
}

/// `i32` is among these because a bare literal, as in `.count(5)`, has that type.
macro_rules! count_from {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Count<'_> {
            fn from(count: $integer) -> Self {
                Self::fixed(count)
            }
        }
    )*};
}

count_from!(u32, u64, usize, i32);

/// The `u32` in a slice of one element, so that where one plan writes a count another can read it.
impl<'a> From<Slice<'a>> for Count<'a> {
    fn from(slice: Slice<'a>) -> Self {
        Self(CountSource::Gpu(slice, u64::MAX))
    }
}
