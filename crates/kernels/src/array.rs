//! A buffer that knows the type and the number of its elements.

use std::fmt;
use std::marker::PhantomData;

use crate::Slice;

/// A storage buffer that holds `len` elements of type `T`. [`Gpu::upload`](crate::Gpu::upload) and
/// [`Gpu::zeros`](crate::Gpu::zeros) make one. A clone shares the buffer.
///
/// ```
/// use upsweep_kernels::{Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let bytes = gpu.upload(&[1u8, 2, 3, 4, 5])?;
/// assert_eq!(bytes.len(), 5);
/// // The buffer is padded to whole 32-bit words.
/// assert_eq!(bytes.buffer().size(), 8);
/// assert_eq!(gpu.read_blocking(&bytes)?, [1, 2, 3, 4, 5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Array<T> {
    buffer: wgpu::Buffer,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Array<T> {
    pub(crate) fn new(buffer: wgpu::Buffer, len: usize) -> Self {
        Self { buffer, len, element: PhantomData }
    }

    /// All the elements, as an operand for an operation.
    pub fn slice(&self) -> Slice<'_> {
        Slice::new(&self.buffer, self.len)
    }

    /// The buffer, for a bind group, a copy or a draw call of your own. It can serve as storage, as the
    /// source and the target of copies, and as indirect arguments, vertices and indices.
    pub fn buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the array has no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Array<{}>[{}]", std::any::type_name::<T>(), self.len)
    }
}
