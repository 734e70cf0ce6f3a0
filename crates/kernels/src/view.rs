//! How callers name the input of their own function: one or several *columns*, each of which is an array or a `View`.
//!
//! Nothing is checked here. The planner checks the columns in `plan/columns.rs`.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::NoUninit;

use crate::format::ElementType;
use crate::slice::{length, with_len};
use crate::{Array, Operand, Slice};

/// A column of `T` that is not stored as a plain array. A transform, a map or a predicate reads it where it lies, so
/// no kernel has to copy it first.
///
/// | The column | From an [`Array`] or a [`Slice`] |
/// |---|---|
/// | One field of each record | [`Array::field`], [`Slice::field`] |
/// | `values[indices[i]]` | [`Array::through`], [`Slice::through`], [`View::through`] |
/// | The bits of a bitmap, as `bool` | [`Array::bits`], [`Slice::bits`] |
///
/// A view of a field has the length and the count of its records, and a view through indices has those of the indices.
pub struct View<'a, T> {
    column: Column<'a>,
    element: PhantomData<fn() -> T>,
}

/// An array or a view, without its element type.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    /// The elements, the records or the bits.
    pub slice: Slice<'a>,
    /// How the elements lie in `slice`.
    pub storage: Storage,
    /// The `u32` indices through which the elements are read, if any.
    pub indices: Option<Slice<'a>>,
    /// Whether indices were given more than once, which planning refuses.
    pub has_more_indices: bool,
}

/// How the elements of a [`Column`] lie in its slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The elements lie side by side.
    Packed,
    /// Each element is part of a record. The slice's length counts records.
    Field {
        /// The size of a record in bytes.
        stride: u64,
        /// The byte of the record at which the element starts.
        offset: u64,
    },
    /// Each element is one bit. The slice's length counts those bits.
    Bits {
        /// The number of bits before the first element.
        offset: u64,
        /// The number of bits in the array that holds the bitmap, or `u64::MAX` if only its buffer limits it.
        available: u64,
    },
}

impl<'a> Column<'a> {
    /// Makes the column whose elements lie in `slice` as `storage` says.
    pub fn new(slice: Slice<'a>, storage: Storage) -> Self {
        Self { slice, storage, indices: None, has_more_indices: false }
    }

    /// Returns the slice of `columns` if they are just one plain array.
    pub fn only_array(columns: &[Self]) -> Option<Slice<'a>> {
        match columns {
            [Self { slice, storage: Storage::Packed, indices: None, .. }] => Some(*slice),
            _ => None,
        }
    }
}

impl<'a, T> View<'a, T> {
    fn new(slice: Slice<'a>, storage: Storage) -> Self {
        Self { column: Column::new(slice, storage), element: PhantomData }
    }

    /// Returns the view whose element `i` is this view's element `indices[i]`, as [`Array::through`] does. A view can
    /// have only one array of indices.
    pub fn through(mut self, indices: impl Operand<'a, u32>) -> Self {
        self.column.has_more_indices |= self.column.indices.replace(indices.into_slice()).is_some();
        self
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let len = self.column.indices.unwrap_or(self.column.slice).len();
        write!(formatter, "View<{}>[{len}]", std::any::type_name::<T>())
    }
}

impl<T> Array<T> {
    /// Returns a view of the `F` that lies `offset` bytes into each element. [`offset_of!`](std::mem::offset_of) gives
    /// the offset of a struct's field. The offset and the size of `T` must be multiples of 4, or of the size of a
    /// narrower `F`.
    pub fn field<F>(&self, offset: usize) -> View<'_, F> {
        self.typed_slice().field(size_of::<T>(), offset)
    }

    /// Returns a view whose element `i` is `self[indices[i]]`. An index that is not below this array's length gives an
    /// element of zeros. This array's count plays no part, and the array must fit one storage binding.
    pub fn through<'a>(&'a self, indices: impl Operand<'a, u32>) -> View<'a, T> {
        self.typed_slice().through(indices)
    }

    /// Returns a view of `len` bits of this array's bytes, after the first `offset` bits. Bits count from the lowest of
    /// each byte, as in Arrow's bitmaps.
    pub fn bits(&self, offset: impl TryInto<u64>, len: impl TryInto<u64>) -> View<'_, bool> {
        let whole = self.slice();
        let available = whole.len().saturating_mul(8 * size_of::<T>() as u64);
        let bits = with_len(whole, length(len));
        View::new(bits, Storage::Bits { offset: length(offset), available })
    }
}

impl<'a> Slice<'a> {
    /// Like [`Array::field`], for records of `stride` bytes. The slice's length counts records.
    pub fn field<F>(self, stride: usize, offset: usize) -> View<'a, F> {
        View::new(self, Storage::Field { stride: stride as u64, offset: offset as u64 })
    }

    /// Like [`Array::through`], for a slice of `T`.
    pub fn through<T>(self, indices: impl Operand<'a, u32>) -> View<'a, T> {
        View::new(self, Storage::Packed).through(indices)
    }

    /// Like [`Array::bits`], but the slice's length is the number of bits in the view. The buffer must hold the whole
    /// of their last word.
    pub fn bits(self, offset: impl TryInto<u64>) -> View<'a, bool> {
        View::new(self, Storage::Bits { offset: length(offset), available: u64::MAX })
    }
}

/// The element types of a function's columns: one type, a tuple of up to eight, or `()` for no column. The compiler
/// infers `IS_TUPLE`.
///
/// | In Rust | In the function's WGSL |
/// |---|---|
/// | `u32`, `u16`, `u8`, and any other type of 1 or 2 bytes | `u32` |
/// | `i32`, `i16`, `i8` | `i32` |
/// | `f32`, [`F16`](crate::F16), [`Bf16`](crate::Bf16) | `f32` |
/// | `bool`, which is a byte in an array and a bit in a bitmap | `bool` |
/// | `u64`, `i64`, `f64` | `vec2u`, low word first |
/// | Any other type of whole words, up to 1,024 bytes | A type of that size, made of `u32`, `i32` and `f32` |
pub trait Columns<const IS_TUPLE: bool> {
    #[doc(hidden)]
    fn element_types() -> Vec<ElementType>;
}

impl<T: NoUninit> Columns<false> for T {
    fn element_types() -> Vec<ElementType> {
        let is_unit = std::any::TypeId::of::<T>() == std::any::TypeId::of::<()>();
        if is_unit { Vec::new() } else { vec![ElementType::of::<T>()] }
    }
}

/// What a transform, a map or a predicate can read, if its [`Columns`] are `E`. A column of `T` is an `&Array<T>`, a
/// [`View<T>`](View) or any [`Slice`]. Several columns are a tuple of those, and no column is `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input of `{E}`",
    note = "give an `&Array`, a `View` or a `Slice` for each column, with the element type that the function takes"
)]
pub trait Input<'a, E> {
    #[doc(hidden)]
    fn into_columns(self) -> Vec<Column<'a>>;
}

impl<'a, T> Input<'a, T> for Slice<'a> {
    fn into_columns(self) -> Vec<Column<'a>> {
        vec![Column::new(self, Storage::Packed)]
    }
}

impl<'a, T> Input<'a, T> for &'a Array<T> {
    fn into_columns(self) -> Vec<Column<'a>> {
        vec![Column::new(self.typed_slice(), Storage::Packed)]
    }
}

impl<'a, T> Input<'a, T> for View<'a, T> {
    fn into_columns(self) -> Vec<Column<'a>> {
        vec![self.column]
    }
}

impl<'a> Input<'a, ()> for () {
    fn into_columns(self) -> Vec<Column<'a>> {
        Vec::new()
    }
}

/// For columns whose number and types are known only at run time, as in the npm package.
#[doc(hidden)]
impl<'a, E> Input<'a, E> for Vec<Column<'a>> {
    fn into_columns(self) -> Vec<Column<'a>> {
        self
    }
}

/// Calls `$implement` with the element types, the operand types and the field numbers of each size of tuple.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!(T0 C0 0, T1 C1 1);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2, T3 C3 3);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2, T3 C3 3, T4 C4 4);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2, T3 C3 3, T4 C4 4, T5 C5 5);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2, T3 C3 3, T4 C4 4, T5 C5 5, T6 C6 6);
        $implement!(T0 C0 0, T1 C1 1, T2 C2 2, T3 C3 3, T4 C4 4, T5 C5 5, T6 C6 6, T7 C7 7);
    };
}

macro_rules! tuple_of_inputs {
    ($($element:ident $column:ident $field:tt),*) => {
        impl<$($element: NoUninit),*> Columns<true> for ($($element,)*) {
            fn element_types() -> Vec<ElementType> {
                vec![$(ElementType::of::<$element>()),*]
            }
        }

        impl<'a, $($element, $column: Input<'a, $element>),*> Input<'a, ($($element,)*)> for ($($column,)*) {
            fn into_columns(self) -> Vec<Column<'a>> {
                [$(self.$field.into_columns()),*].concat()
            }
        }
    };
}

for_each_tuple!(tuple_of_inputs);
