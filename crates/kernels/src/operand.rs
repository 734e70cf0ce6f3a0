//! How callers name their data: `Slice` for the elements of a buffer, and `Count` for how many of them are live.
//!
//! Nothing is checked here. The planner checks a slice once it knows the element type, in `plan/operands.rs`.

use std::sync::atomic::{AtomicUsize, Ordering};

/// An operand: consecutive elements in a buffer that has `STORAGE` usage. A slice has no element type of its own.
/// The operation that receives it decides the type, and checks the slice when it is planned.
///
/// The byte offset may be any multiple of 4, and no padding is needed after the elements. Operands may share a
/// buffer. If the operation writes to that buffer, two arrays in it must not share an aligned block of
/// `min_storage_buffer_offset_alignment` bytes, because WebGPU could not bind them separately. Small operands, such
/// as counts and totals, may lie anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice<'a> {
    pub(crate) buffer: Buffer<&'a wgpu::Buffer>,
    offset: u64,
    len: u64,
}

/// The buffer of an operand. `B` is a wgpu buffer or a reference to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer<B = wgpu::Buffer> {
    /// A real buffer.
    Wgpu(B),
    /// A buffer of which only a description is known.
    Described(DescribedBuffer),
}

/// All that planning needs to know about a buffer that wgpu has no handle to: a JavaScript buffer of the npm
/// package, or the imaginary buffer of a [`Slice::placeholder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescribedBuffer {
    /// A number that distinguishes this buffer from the others.
    pub id: usize,
    /// The size in bytes.
    pub size: u64,
    /// Whether the buffer has `STORAGE` usage.
    pub is_storage: bool,
}

impl DescribedBuffer {
    /// Returns the slice of `len` elements that starts `offset` bytes into this buffer.
    pub fn slice(self, offset: u64, len: u64) -> Slice<'static> {
        Slice { buffer: Buffer::Described(self), offset, len }
    }
}

/// Returns `slice` with another length, so that its bytes can be read as elements of another size.
pub fn with_len(slice: Slice<'_>, len: u64) -> Slice<'_> {
    Slice { len, ..slice }
}

/// Converts a length from whichever integer type the caller has. A negative length becomes `u64::MAX`, which
/// planning then refuses as out of bounds.
pub fn length(len: impl TryInto<u64>) -> u64 {
    len.try_into().unwrap_or(u64::MAX)
}

impl<'a> Slice<'a> {
    /// Names the first `len` elements of `buffer`.
    pub fn new(buffer: &'a wgpu::Buffer, len: impl TryInto<u64>) -> Self {
        Self::at(buffer, 0, len)
    }

    /// Names the `len` elements that start `offset` bytes into `buffer`.
    pub fn at(buffer: &'a wgpu::Buffer, offset: u64, len: impl TryInto<u64>) -> Self {
        Self { buffer: Buffer::Wgpu(buffer), offset, len: length(len) }
    }

    /// Stands for `len` elements in a buffer that does not exist yet, and that no other operand shares. Use it to
    /// call a builder's `scratch_size` or `warm_up` before you allocate. A builder's `plan` refuses it.
    pub fn placeholder(len: impl TryInto<u64>) -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        DescribedBuffer { id, size: u64::MAX - 1, is_storage: true }.slice(0, length(len))
    }

    /// The buffer that holds the elements.
    ///
    /// # Panics
    /// Panics if the slice is a [`placeholder`](Self::placeholder).
    pub fn buffer(&self) -> &'a wgpu::Buffer {
        match self.buffer {
            Buffer::Wgpu(buffer) => buffer,
            Buffer::Described(_) => panic!("a placeholder has no buffer"),
        }
    }

    /// The offset of the first element in the buffer, in bytes.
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

/// How many of a slice's elements are live, so that an operation takes only those. A count is either a number that
/// is known when planning, or a `u32` on the GPU that is read on every run. It is clamped to the slice's length,
/// and zero is valid.
///
/// A builder's `count` takes anything that converts to a `Count`:
///
/// ```
/// use upsweep_kernels::{Count, Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let counter = gpu.zeros::<u32>(1)?;
/// let counts: [Count; 4] = [
///     1000.into(),
///     [1, 2, 3].len().into(),
///     counter.slice().into(),
///     Count::gpu(counter.buffer(), 0),
/// ];
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Count<'a>(pub(crate) CountSource<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum CountSource<'a> {
    /// A number that is known when planning.
    Fixed(u64),
    /// The `u32` in a slice, and an upper limit for it. Only a warm-up sets a limit, to imitate a shorter input.
    Gpu(Slice<'a>, u64),
}

impl<'a> Count<'a> {
    /// Makes a count that is known when planning. A negative number counts as zero.
    pub fn fixed(count: impl TryInto<u64>) -> Self {
        Self(CountSource::Fixed(count.try_into().unwrap_or(0)))
    }

    /// Makes a count that is read on every run from the `u32` that lies `offset` bytes into `buffer`. The buffer
    /// needs `STORAGE` usage.
    pub fn gpu(buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Self(CountSource::Gpu(Slice::at(buffer, offset, 1), u64::MAX))
    }
}

/// Converts integers to fixed counts. `i32` is among them because a bare literal, as in `.count(5)`, has that type.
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

/// Reads the count from a slice of one `u32` on every run, so that one plan can take the count that another writes.
impl<'a> From<Slice<'a>> for Count<'a> {
    fn from(slice: Slice<'a>) -> Self {
        Self(CountSource::Gpu(slice, u64::MAX))
    }
}
