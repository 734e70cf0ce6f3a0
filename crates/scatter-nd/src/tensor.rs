//! Tensors on the GPU, and the report on their indices.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::element::Format;
use crate::{Element, Slice};

/// A dense row-major tensor of `T` on the GPU.
///
/// Calls infer `T` for data and updates. For indices, name it: `Tensor::<i64>::new(..)`.
#[derive(Clone, Debug)]
pub struct Tensor<'a, T> {
    pub(crate) untyped: Untyped<'a>,
    element: PhantomData<T>,
}

#[derive(Clone, Debug)]
pub(crate) struct Untyped<'a> {
    pub(crate) slice: Slice<'a>,
    pub(crate) shape: Vec<usize>,
    pub(crate) format: Format,
}

impl<'a, T: Element> Tensor<'a, T> {
    /// The tensor at the start of `slice`, whose length counts elements and is at least the product
    /// of `shape`. The buffer must reach the end of the word that holds the last element.
    pub fn new(slice: Slice<'a>, shape: &[usize]) -> Self {
        tensor(slice, shape.to_vec(), Format::of::<T>())
    }
}

/// As [`Tensor::new`], with the `format` of an [`Element`] in place of `T`.
pub fn tensor<T>(slice: Slice<'_>, shape: Vec<usize>, format: Format) -> Tensor<'_, T> {
    Tensor { untyped: Untyped { slice, shape, format }, element: PhantomData }
}

/// The two `u32` words that an operation writes to its `status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Status {
    /// How many live tuples were bad.
    pub bad_tuples: u32,
    /// The number of the first of them, or `u32::MAX` if there was none.
    pub first_bad_tuple: u32,
}

impl Status {
    /// No tuple was bad.
    pub const CLEAN: Self = Self { bad_tuples: 0, first_bad_tuple: u32::MAX };
}
