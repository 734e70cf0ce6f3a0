//! [`Tensor`], an operand with a shape, and [`Status`], an operation's report on its indices.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::element::Format;
use crate::{Element, Operand, Slice};

/// A dense row-major tensor of `T` on the GPU.
///
/// For the data and the updates, `T` is inferred from the [`Scatterer`](crate::Scatterer). For the indices it must
/// be named, as in `Tensor::<i64>::new(..)`.
#[derive(Clone, Debug)]
pub struct Tensor<'a, T> {
    pub(crate) untyped: Untyped<'a>,
    element: PhantomData<T>,
}

/// A tensor whose element type is a value, so that the builders need no type parameters.
#[derive(Clone, Debug)]
pub(crate) struct Untyped<'a> {
    pub(crate) slice: Slice<'a>,
    pub(crate) shape: Vec<usize>,
    pub(crate) format: Format,
}

impl<'a, T: Element> Tensor<'a, T> {
    /// Describes the tensor that starts at the start of `slice`. The slice's length counts elements, and must be at
    /// least the product of `shape`. The buffer must reach to the end of the word that holds the last element.
    pub fn new(slice: impl Operand<'a, T>, shape: &[usize]) -> Self {
        tensor(slice.into_slice(), shape.to_vec(), Format::of::<T>())
    }
}

/// Makes a tensor whose element type is known only at run time, for the JavaScript planner. `format` must be that
/// of an [`Element`], and `T` is ignored.
pub fn tensor<T>(slice: Slice<'_>, shape: Vec<usize>, format: Format) -> Tensor<'_, T> {
    Tensor { untyped: Untyped { slice, shape, format }, element: PhantomData }
}

/// The two `u32` words in which a scatter or a gather reports its bad tuples, those with an index out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    /// How many tuples were bad, among those within the count.
    pub bad_tuples: u32,
    /// The number of the first bad tuple, counted from 0, or `u32::MAX` if there was none.
    pub first_bad_tuple: u32,
}

impl Status {
    /// The status of a run in which no tuple was bad.
    pub const CLEAN: Self = Self { bad_tuples: 0, first_bad_tuple: u32::MAX };
}
