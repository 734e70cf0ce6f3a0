//! `Slice`: the form in which every builder holds an operand, whether the caller gave a slice or an array.
//!
//! Nothing is checked here. The planner checks a slice once it knows the element type, in `plan/operands.rs`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::Error;
use crate::format::{ElementType, Format};
use crate::threads::lock;

/// An operand: consecutive elements in a buffer that has `STORAGE` usage. A slice has no element type of its own.
/// The operation that receives it decides the type, and checks the slice when it is planned. For a type that the
/// compiler checks, and a count that travels with the data, use an [`Array`](crate::Array).
///
/// The byte offset may be any multiple of 4, and no padding is needed after the elements. Operands may share a
/// buffer. If the operation writes to that buffer, two arrays in it must not share an aligned block of
/// `min_storage_buffer_offset_alignment` bytes, because WebGPU could not bind them separately. Small operands, such
/// as counts and totals, may lie anywhere.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    pub(crate) buffer: Buffer<&'a wgpu::Buffer>,
    pub(crate) offset: u64,
    pub(crate) len: u64,
    /// The type and the count of the array that the caller gave, if it was one.
    pub(crate) array: Option<&'a ArrayInfo>,
}

impl PartialEq for Slice<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.buffer, self.offset, self.len) == (other.buffer, other.offset, other.len)
    }
}

impl Eq for Slice<'_> {}

/// The buffer of an operand. `B` is a wgpu buffer or a reference to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer<B = wgpu::Buffer> {
    /// A real buffer.
    Wgpu(B),
    /// A buffer of which only a description is known.
    Described(DescribedBuffer),
    /// Memory that a sequence assigns when it is planned.
    Temporary(Temporary),
}

impl Buffer {
    pub(crate) fn borrowed(&self) -> Buffer<&wgpu::Buffer> {
        match self {
            Self::Wgpu(buffer) => Buffer::Wgpu(buffer),
            Self::Described(buffer) => Buffer::Described(*buffer),
            Self::Temporary(buffer) => Buffer::Temporary(*buffer),
        }
    }
}

impl Buffer<&wgpu::Buffer> {
    pub(crate) fn owned(self) -> Buffer {
        match self {
            Self::Wgpu(buffer) => Buffer::Wgpu(buffer.clone()),
            Self::Described(buffer) => Buffer::Described(buffer),
            Self::Temporary(buffer) => Buffer::Temporary(buffer),
        }
    }
}

/// The memory of one of a sequence's arrays, or of such an array's count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporary {
    /// A number that distinguishes this memory from all other.
    pub id: usize,
    /// The size in bytes.
    pub size: u64,
}

impl Temporary {
    pub(crate) fn new(size: u64) -> Self {
        Self { id: next_id(), size }
    }
}

fn next_id() -> usize {
    static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

/// What an array knows and a plain slice does not.
#[derive(Clone, Debug)]
pub(crate) struct ArrayInfo {
    pub(crate) element: ElementType,
    /// The name of the element type, for errors.
    pub(crate) type_name: &'static str,
    pub(crate) count: ArrayCount,
}

/// Where an array keeps its count.
#[derive(Clone, Debug)]
pub(crate) enum ArrayCount {
    /// The array has no count, because all its elements are always live.
    None,
    /// A `u32` on the GPU, which every operation that writes the array also writes.
    Word(Word),
    /// The array belongs to a sequence, which knows the order of its steps. So it tracks the count while steps are
    /// added, and the count need not be copied from array to array on the GPU.
    Tracked(Arc<Mutex<TrackedCount>>),
}

/// The count of a sequence's array, as it is after the steps that have been added so far.
#[derive(Debug)]
pub(crate) struct TrackedCount {
    pub(crate) live: Live,
    /// The word for the next step that has to compute the count. Each word is written only once, so other arrays can
    /// go on sharing the previous one.
    pub(crate) next_word: Word,
}

impl TrackedCount {
    pub(crate) fn new(live: Live) -> Self {
        Self { live, next_word: Word::temporary() }
    }
}

/// A number of live elements: `limit`, or the `u32` in `word` clamped to `limit`.
#[derive(Clone, Debug)]
pub(crate) struct Live {
    pub(crate) word: Option<Word>,
    pub(crate) limit: u64,
}

/// The place of one `u32` on the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) buffer: Buffer,
    pub(crate) offset: u64,
}

impl Word {
    /// Makes a new word in a sequence's memory.
    pub(crate) fn temporary() -> Self {
        Self { buffer: Buffer::Temporary(Temporary::new(4)), offset: 0 }
    }

    pub(crate) fn slice(&self) -> Slice<'_> {
        Slice { buffer: self.buffer.borrowed(), offset: self.offset, len: 1, array: None }
    }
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
        Slice { buffer: Buffer::Described(self), offset, len, array: None }
    }
}

/// Returns `slice` with another length, so that its bytes can be read as elements of another size. The result has no
/// type and no count.
pub fn with_len(slice: Slice<'_>, len: u64) -> Slice<'_> {
    Slice { len, array: None, ..slice }
}

/// Returns the element type of `slice`, if it stands for an array.
pub fn element_of(slice: Slice<'_>) -> Option<ElementType> {
    slice.array.map(|array| array.element)
}

/// Returns the memory of an array as a plain slice whose length counts units of `bits` bits. A plain slice is taken to
/// count such units already.
pub fn in_units_of(bits: u64, slice: Slice<'_>) -> Slice<'_> {
    let all_bits = |element: ElementType| slice.len.saturating_mul(8 * element.size as u64);
    element_of(slice).map_or(slice, |element| with_len(slice, all_bits(element) / bits))
}

/// Fails if `slice` stands for an array whose elements are not `wanted`. This is for the few operands whose type the
/// compiler cannot check, because it depends on other options.
pub fn check_element(
    argument: &'static str,
    slice: Slice<'_>,
    wanted: ElementType,
) -> Result<(), Error> {
    match slice.array {
        Some(ArrayInfo { element, type_name, .. }) if *element != wanted => {
            let reason = format!("it is an array of `{type_name}`: give an array of {wanted}");
            Err(Error::InvalidArgument { argument, reason })
        }
        _ => Ok(()),
    }
}

/// Fails if WGSL declares `slice` as numbers of the format `declared`, but it stands for an array of other 32-bit
/// numbers.
pub(crate) fn check_number(
    argument: &'static str,
    slice: Slice<'_>,
    declared: Option<Format>,
) -> Result<(), Error> {
    match (element_of(slice).and_then(|it| it.format), declared) {
        (Some(Format { bits: 32, .. }), Some(declared)) => {
            check_element(argument, slice, ElementType::number(declared))
        }
        _ => Ok(()),
    }
}

/// Returns the live elements of `slice`, for an operand whose length an operation must know when it is planned. Fails
/// if their number is on the GPU.
pub fn of_known_length<'a>(argument: &'static str, slice: Slice<'a>) -> Result<Slice<'a>, Error> {
    let Live { word: None, limit } = slice.live() else {
        let reason = "its count is on the GPU, but its length must be known when planning: \
                      give an array without a count, or its whole `slice()`";
        return Err(Error::InvalidArgument { argument, reason: reason.into() });
    };
    Ok(Slice { len: limit, ..slice })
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
        Self { buffer: Buffer::Wgpu(buffer), offset, len: length(len), array: None }
    }

    /// Stands for `len` elements in a buffer that does not exist yet, and that no other operand shares. Use it to
    /// call a builder's `scratch_size` or `warm_up` before you allocate. A builder's `plan` refuses it.
    pub fn placeholder(len: impl TryInto<u64>) -> Self {
        DescribedBuffer { id: next_id(), size: u64::MAX - 1, is_storage: true }
            .slice(0, length(len))
    }

    /// The buffer that holds the elements.
    ///
    /// # Panics
    /// Panics if the slice is a [`placeholder`](Self::placeholder), or lies in one of a sequence's own arrays.
    pub fn buffer(&self) -> &'a wgpu::Buffer {
        match self.buffer {
            Buffer::Wgpu(buffer) => buffer,
            Buffer::Described(_) => panic!("a placeholder has no buffer"),
            Buffer::Temporary(_) => panic!("a sequence's own array has no buffer"),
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

    /// Returns how many of the elements are live, which is all of them unless they are an array with a count.
    pub(crate) fn live(&self) -> Live {
        match self.array.map_or(&ArrayCount::None, |array| &array.count) {
            ArrayCount::None => Live { word: None, limit: self.len },
            ArrayCount::Word(word) => Live { word: Some(word.clone()), limit: self.len },
            ArrayCount::Tracked(count) => {
                let Live { word, limit } = lock(count).live.clone();
                Live { word, limit: limit.min(self.len) }
            }
        }
    }

    /// Returns the place of the slice's only element. Fails with an error about `argument` unless there is just one.
    pub(crate) fn only_word(&self, argument: &'static str) -> Result<Word, Error> {
        if self.len != 1 {
            let reason = format!("it has a length of {}: name one `u32`", self.len);
            return Err(Error::InvalidArgument { argument, reason });
        }
        Ok(Word { buffer: self.buffer.owned(), offset: self.offset })
    }
}
