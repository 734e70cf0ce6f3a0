//! `Array`: elements on the GPU that know their type, and may know their count.
//!
//! Reading an array back is in `read.rs`, because that needs a plan.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

use bytemuck::{NoUninit, Zeroable};
use wgpu::BufferUsages;

use crate::buffers::{buffer_size, filled_buffer};
use crate::count::CountSource;
use crate::device_errors::checked;
use crate::format::ElementType;
use crate::slice::{ArrayCount, ArrayInfo, Buffer, Live, Temporary, TrackedCount, Word, length};
use crate::{Context, Count, Error, Operand, Slice};

/// The usage of an array's own buffer, which is wide so that an application can also draw from it.
const USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::UNIFORM)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST)
    .union(BufferUsages::INDIRECT)
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::INDEX);

/// Elements of type `T` on the GPU. Every operation takes an `&Array` wherever it takes a [`Slice`], and the compiler
/// checks the type. A clone shares the memory.
///
/// | Made by | Its buffer is | Its live elements are |
/// |---|---|---|
/// | [`upload`](Self::upload), [`zeros`](Self::zeros) | its own | all of them |
/// | [`with_capacity`](Self::with_capacity) | its own | as many as its count on the GPU says |
/// | [`wrap`](Self::wrap) | yours | all of them, until you add [`with_count`](Self::with_count) |
/// | [`Sequence::array`](crate::Sequence::array) | the plan's | those that the latest step wrote |
///
/// # The count travels with the array
///
/// An operation takes only the live elements of its input, and sets the count of its output. So after a select, a sort
/// of its output sorts just the selected elements, and reading the result gives just those. If the number of results is
/// known only on the GPU, an output array without a count is an error, since the next operation would take stale
/// elements for live ones.
///
/// ```
/// use upsweep_kernels::{Array, Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let bytes = Array::upload(&gpu, &[1u8, 2, 3, 4, 5])?;
/// assert_eq!(gpu.read_blocking(&bytes)?, [1, 2, 3, 4, 5]);
///
/// let depths = Array::<f32>::with_capacity(&gpu, 100)?;
/// depths.write(gpu.queue(), &[0.5, 1.5])?;
/// assert_eq!((depths.len(), gpu.read_blocking(&depths)?), (100, vec![0.5, 1.5]));
/// # Ok::<(), Error>(())
/// ```
pub struct Array<T> {
    buffer: Buffer,
    offset: u64,
    len: u64,
    info: ArrayInfo,
    element: PhantomData<fn() -> T>,
}

impl<T: 'static> Array<T> {
    fn new(buffer: Buffer, offset: u64, len: u64, count: ArrayCount) -> Self {
        let info =
            ArrayInfo { element: ElementType::of::<T>(), type_name: type_name::<T>(), count };
        Self { buffer, offset, len, info, element: PhantomData }
    }

    /// Makes an array that holds a copy of `data`. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails if the data is larger than the device's `max_buffer_size`, or if the device is out of memory.
    pub fn upload(context: impl Into<Context>, data: &[T]) -> Result<Self, Error>
    where
        T: NoUninit,
    {
        let (context, bytes) = (context.into(), bytemuck::cast_slice(data));
        buffer_size(&context.profile.limits, "data", bytes.len() as u64)?;
        let make = || filled_buffer(context.device(), "upsweep array", USAGE, bytes);
        let buffer = checked(context.device(), make)?;
        Ok(Self::wrap(Slice::new(&buffer, data.len())))
    }

    /// Makes an array of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// Fails if the array is larger than the device's `max_buffer_size`, or if the device is out of memory.
    pub fn zeros(context: impl Into<Context>, len: impl TryInto<u64>) -> Result<Self, Error>
    where
        T: Zeroable,
    {
        let (context, len) = (context.into(), length(len));
        let bytes = len.saturating_mul(size_of::<T>() as u64);
        let descriptor = wgpu::BufferDescriptor {
            label: Some("upsweep array"),
            size: buffer_size(&context.profile.limits, "len", bytes)?,
            usage: USAGE,
            mapped_at_creation: false,
        };
        let buffer = checked(context.device(), || Ok(context.device().create_buffer(&descriptor)))?;
        Ok(Self::wrap(Slice::new(&buffer, len)))
    }

    /// Makes an array with room for `len` elements, and a count on the GPU that starts at zero.
    ///
    /// # Errors
    /// Fails if the array is larger than the device's `max_buffer_size`, or if the device is out of memory.
    pub fn with_capacity(context: impl Into<Context>, len: impl TryInto<u64>) -> Result<Self, Error>
    where
        T: Zeroable,
    {
        let context = context.into();
        Self::zeros(&context, len)?.with_count(&Array::<u32>::zeros(&context, 1)?)
    }

    /// Gives a type to elements in a buffer of your own. The array keeps the buffer alive, and is checked like any
    /// slice when it is planned. The slice may be a [placeholder](Slice::placeholder).
    pub fn wrap(slice: Slice<'_>) -> Self {
        Self::new(slice.buffer.owned(), slice.offset, slice.len, ArrayCount::None)
    }

    /// Like [`wrap`](Self::wrap), but keeps the count of the array that `slice` stands for.
    pub(crate) fn keeping_count(slice: Slice<'_>) -> Self {
        let count = slice.array.map_or(ArrayCount::None, |array| array.count.clone());
        Self::new(slice.buffer.owned(), slice.offset, slice.len, count)
    }

    /// Makes one of a sequence's arrays, and returns it with its memory and its count.
    pub(crate) fn temporary(len: u64, size: u64) -> (Self, Temporary, Arc<Mutex<TrackedCount>>) {
        let memory = Temporary::new(size);
        // In a browser wgpu's types are not `Send`, but one `Arc` serves every target.
        #[allow(clippy::arc_with_non_send_sync)]
        let count = Arc::new(Mutex::new(TrackedCount::new(Live { word: None, limit: len })));
        let array =
            Self::new(Buffer::Temporary(memory), 0, len, ArrayCount::Tracked(count.clone()));
        (array, memory, count)
    }

    /// Returns the same elements with a count in one `u32` of yours, such as the instance count of an indirect draw.
    /// Several arrays may share a count.
    ///
    /// # Errors
    /// Fails unless `count` has exactly one element.
    pub fn with_count<'a>(&self, count: impl Operand<'a, u32>) -> Result<Self, Error> {
        let count = ArrayCount::Word(count.into_slice().only_word("count")?);
        Ok(Self::new(self.buffer.clone(), self.offset, self.len, count))
    }

    /// Returns the same bytes as elements of another type. If `U` has the size of `T`, the result shares the count.
    /// Otherwise it has none, and covers as many whole elements as fit.
    pub fn cast<U: 'static>(&self) -> Array<U> {
        let (len, count) = if size_of::<U>() == size_of::<T>() {
            (self.len, self.info.count.clone())
        } else {
            let bytes = self.len.saturating_mul(size_of::<T>() as u64);
            (bytes.checked_div(size_of::<U>() as u64).unwrap_or(0), ArrayCount::None)
        };
        Array::new(self.buffer.clone(), self.offset, len, count)
    }

    /// Replaces the live elements by `data` before the queue's next submit. An array with a count takes any number of
    /// elements that fit, and one without takes exactly [`len`](Self::len). The queue copies whole words, so after
    /// elements of 8 or 16 bits the rest of the last word becomes zero.
    ///
    /// # Errors
    /// Fails if `data` has the wrong length, or if a buffer of yours is too short or lacks `COPY_DST` usage.
    pub fn write(&self, queue: &wgpu::Queue, data: &[T]) -> Result<(), Error>
    where
        T: NoUninit,
    {
        let (given, len, count) = (data.len() as u64, self.len, self.count_word());
        if given > len || given < len && count.is_none() {
            let most = if count.is_some() { "at most " } else { "" };
            let reason = format!("it has {given} elements: give {most}the array's {len}");
            return Err(Error::InvalidArgument { argument: "data", reason });
        }
        let bytes: &[u8] = bytemuck::cast_slice(data);
        // Check both targets before either is written, so that an error changes nothing.
        let buffer = writable("array", self.slice(), bytes.len() as u64)?;
        if let Some(word) = count {
            let count = u32::try_from(given).unwrap_or(u32::MAX).to_le_bytes();
            queue.write_buffer(writable("count", word.slice(), 4)?, word.offset, &count);
        }
        let (words, rest) = bytes.split_at(bytes.len() / 4 * 4);
        queue.write_buffer(buffer, self.offset, words);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            queue.write_buffer(buffer, self.offset + words.len() as u64, &last);
        }
        Ok(())
    }
}

impl Array<u8> {
    /// Returns the same bytes and the same count as elements of a type that is known only at run time, as in the npm
    /// package. Errors call the type `type_name`.
    #[doc(hidden)]
    #[must_use]
    pub fn internal_retyped(self, element: ElementType, type_name: &'static str) -> Self {
        let len = self.len / element.size.max(1) as u64;
        Self { len, info: ArrayInfo { element, type_name, ..self.info }, ..self }
    }
}

impl<T> Array<T> {
    /// The number of live elements, for a builder's `count` or for the threads of a [`Kernel`](crate::Kernel).
    pub fn count(&self) -> Count<'_> {
        Count::new(CountSource::Of(self.typed_slice()))
    }

    /// All the elements as a plain slice, which has neither the array's type nor its count.
    pub fn slice(&self) -> Slice<'_> {
        Slice { array: None, ..self.typed_slice() }
    }

    pub(crate) fn typed_slice(&self) -> Slice<'_> {
        let Self { buffer, offset, len, info, .. } = self;
        Slice { buffer: buffer.borrowed(), offset: *offset, len: *len, array: Some(info) }
    }

    pub(crate) fn count_word(&self) -> Option<&Word> {
        match &self.info.count {
            ArrayCount::Word(word) => Some(word),
            _ => None,
        }
    }

    /// The buffer, for a bind group, a copy or a draw call of your own. An array's own buffer can serve as storage and
    /// as a uniform, as the source and the target of copies, and as indirect arguments, vertices and indices.
    ///
    /// # Panics
    /// Panics if the array belongs to a sequence, or wraps a placeholder.
    pub fn buffer(&self) -> &wgpu::Buffer {
        self.slice().buffer()
    }

    /// The number of elements that the array has room for, whether or not they are live.
    pub fn len(&self) -> usize {
        usize::try_from(self.len).unwrap_or(usize::MAX)
    }

    /// Whether the array has room for no element.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

/// Returns the buffer of `slice`, or an error about `argument` if a queue cannot write `size` bytes there.
fn writable<'a>(
    argument: &'static str,
    slice: Slice<'a>,
    size: u64,
) -> Result<&'a wgpu::Buffer, Error> {
    let buffer = match slice.buffer {
        Buffer::Wgpu(buffer) if buffer.usage().contains(BufferUsages::COPY_DST) => buffer,
        _ => {
            let reason = "a queue cannot write to it: use a buffer with `COPY_DST` usage".into();
            return Err(Error::InvalidArgument { argument, reason });
        }
    };
    let (offset, buffer_size) = (slice.offset, buffer.size());
    match offset.saturating_add(size.next_multiple_of(4)) {
        _ if !offset.is_multiple_of(4) => Err(Error::Misaligned { argument, offset }),
        end if end > buffer_size => Err(Error::OutOfBounds { argument, end, buffer_size }),
        _ => Ok(buffer),
    }
}

impl<T> Clone for Array<T> {
    fn clone(&self) -> Self {
        Self { buffer: self.buffer.clone(), info: self.info.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Array<{}>[{}]", self.info.type_name, self.len)
    }
}
