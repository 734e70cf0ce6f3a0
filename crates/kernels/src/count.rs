//! `Count`: how a caller says how many elements are live. The planner checks it in `plan/counts.rs`.

use crate::Slice;

/// How many of an operand's elements are live, so that an operation takes only those. A count is either a number that
/// is known when planning, or a `u32` on the GPU that is read on every run. It is clamped to the operand's length,
/// and zero is valid.
///
/// An [`Array`](crate::Array) can carry its own count, which operations follow without being told. Otherwise a
/// builder's `count` takes anything that converts to a `Count`:
///
/// ```
/// use upsweep_kernels::{Count, Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let (counter, visible) = (gpu.zeros::<u32>(1)?, gpu.with_capacity::<f32>(100)?);
/// let counts: [Count; 6] = [
///     1000.into(),
///     [1, 2, 3].len().into(),
///     (&counter).into(),
///     Count::gpu(counter.buffer(), 0),
///     visible.count(),
///     Count::rows(3),
/// ];
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Count<'a> {
    pub(crate) source: CountSource<'a>,
    /// Whether the source counts rows, and not elements.
    pub(crate) is_in_rows: bool,
    /// The most elements to take, whatever the source says. A warm-up lowers this to imitate a shorter input.
    pub(crate) most: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum CountSource<'a> {
    /// A number that is known when planning.
    Fixed(u64),
    /// The `u32` in this slice.
    Gpu(Slice<'a>),
    /// The number of live elements of this array.
    Of(Slice<'a>),
}

impl<'a> Count<'a> {
    pub(crate) fn new(source: CountSource<'a>) -> Self {
        Self { source, is_in_rows: false, most: u64::MAX }
    }

    /// Makes a count that is known when planning. A negative number counts as zero.
    pub fn fixed(count: impl TryInto<u64>) -> Self {
        Self::new(CountSource::Fixed(count.try_into().unwrap_or(0)))
    }

    /// Makes a count that is read on every run from the `u32` that lies `offset` bytes into `buffer`. The buffer
    /// needs `STORAGE` usage.
    pub fn gpu(buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        Slice::at(buffer, offset, 1).into()
    }

    /// Makes a count of whole rows, such as a batch size, for a builder with the option `rows` or `axis`. With
    /// `axis(outer, length, inner)`, it counts along `outer`. The number of rows may be on the GPU.
    pub fn rows(rows: impl Into<Self>) -> Self {
        Self { is_in_rows: true, ..rows.into() }
    }
}

/// Converts unsigned integers to fixed counts.
macro_rules! count_from {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Count<'_> {
            fn from(count: $integer) -> Self {
                Self::fixed(count)
            }
        }
    )*};
}

count_from!(u32, u64, usize);

/// A bare literal, as in `.count(5)`, is an `i32`. Its bits are taken as a `u32`, so that `!0` and `1 << 31` are large
/// counts, as they would be on the GPU.
impl From<i32> for Count<'_> {
    fn from(count: i32) -> Self {
        Self::fixed(count.cast_unsigned())
    }
}

/// Reads the count from a slice of one `u32` on every run, so that one plan can take the count that another writes.
impl<'a> From<Slice<'a>> for Count<'a> {
    fn from(slice: Slice<'a>) -> Self {
        Self::new(CountSource::Gpu(slice))
    }
}
