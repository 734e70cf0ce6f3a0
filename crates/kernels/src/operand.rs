//! The traits through which every builder takes either an `Array` or a `Slice`.
//!
//! An array must have the right element type, and a slice passes for any. Both become a `Slice`, in which an array's
//! type and count travel on to the planner.

use bytemuck::Pod;

use crate::count::CountSource;
use crate::{Array, Count, Slice};

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for Slice<'_> {}
impl sealed::Sealed for Option<Slice<'_>> {}
impl<T> sealed::Sealed for &Array<T> {}

/// An operand of any type: a reference to an [`Array`], or a [`Slice`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no operand",
    label = "give an `&Array` or a `Slice`"
)]
pub trait IntoSlice<'a>: sealed::Sealed + Copy {
    /// The element type of an array, or [`Untyped`] for a slice.
    type Element: Copy;

    /// Returns the operand as a slice that remembers an array's type and count.
    #[doc(hidden)]
    fn into_slice(self) -> Slice<'a>;
}

/// The element type of a [`Slice`], which has none.
#[derive(Clone, Copy, Debug)]
pub enum Untyped {}

impl<'a> IntoSlice<'a> for Slice<'a> {
    type Element = Untyped;

    fn into_slice(self) -> Slice<'a> {
        self
    }
}

impl<'a, T: Copy> IntoSlice<'a> for &'a Array<T> {
    type Element = T;

    fn into_slice(self) -> Slice<'a> {
        self.typed_slice()
    }
}

/// An operand whose elements are `T`: a reference to an [`Array<T>`], or a [`Slice`], which is taken to hold them.
///
/// An array of another type does not compile:
///
/// ```compile_fail,E0277
/// use upsweep_kernels::{Array, Operand};
///
/// fn sort<'a>(keys: impl Operand<'a, u32>) {}
///
/// fn mistake(keys: &Array<i64>) {
///     sort(keys);
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "this operand must hold `{T}`, but it is `{Self}`",
    label = "give an `&Array<{T}>` or a `Slice`"
)]
pub trait Operand<'a, T>: IntoSlice<'a> {}

impl<'a, T> Operand<'a, T> for Slice<'a> {}
impl<'a, T: Copy> Operand<'a, T> for &'a Array<T> {}

/// An output for the elements of an input whose [`Element`](IntoSlice::Element) is `E`. If both are arrays, the
/// compiler checks that their types agree. If only the output is one, its type is checked when planning.
#[diagnostic::on_unimplemented(
    message = "this output must hold `{E}`, but it is `{Self}`",
    label = "give an `&Array<{E}>` or a `Slice`"
)]
pub trait OutputFor<'a, E>: IntoSlice<'a> {}

impl<'a, E> OutputFor<'a, E> for Slice<'a> {}
impl<'a, T: Pod> OutputFor<'a, T> for &'a Array<T> {}
impl<'a, T: Copy> OutputFor<'a, Untyped> for &'a Array<T> {}

/// An output for indices: an array of `u32` or of `i64`, or a [`Slice`]. An array of `i64` needs no option
/// `i64_indices`.
#[diagnostic::on_unimplemented(
    message = "indices must be `u32` or `i64`, but this operand is `{Self}`",
    label = "give an `&Array<u32>`, an `&Array<i64>` or a `Slice`"
)]
pub trait Indices<'a>: IntoSlice<'a> {
    /// The size of an index in words, unless an option says otherwise.
    #[doc(hidden)]
    const WORDS: u32 = 1;
}

impl<'a> Indices<'a> for Slice<'a> {}
impl<'a> Indices<'a> for &'a Array<u32> {}
impl<'a> Indices<'a> for &'a Array<i64> {
    const WORDS: u32 = 2;
}

/// Where an operation writes the number of its results, besides the counts of its output arrays. This is `None` for
/// nowhere else, or one `u32` in an [`Array`] or a [`Slice`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot receive a count",
    label = "give `None`, an `&Array<u32>` or a `Slice`"
)]
pub trait CountOutput<'a>: sealed::Sealed {
    #[doc(hidden)]
    fn into_count_output(self) -> Option<Slice<'a>>;
}

impl<'a> CountOutput<'a> for Slice<'a> {
    fn into_count_output(self) -> Option<Slice<'a>> {
        Some(self)
    }
}

impl<'a> CountOutput<'a> for &'a Array<u32> {
    fn into_count_output(self) -> Option<Slice<'a>> {
        Some(self.into_slice())
    }
}

impl<'a> CountOutput<'a> for Option<Slice<'a>> {
    fn into_count_output(self) -> Option<Slice<'a>> {
        self
    }
}

/// Reads the count from the array's one element on every run. For the number of an array's own live elements, use
/// [`Array::count`].
impl<'a> From<&'a Array<u32>> for Count<'a> {
    fn from(array: &'a Array<u32>) -> Self {
        Self::new(CountSource::Gpu(array.into_slice()))
    }
}
