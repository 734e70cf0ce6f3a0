//! The traits that say which types a histogram takes as values and as weights.

use bytemuck::Pod;
use upsweep_kernels::{Array, Bf16, F16, IntoSlice, Slice};

/// The types that can be counted: integers of 8 to 64 bits, `f32`, `f64`, [`F16`] and [`Bf16`]. Types narrower than
/// 32 bits are packed in a buffer without padding. No type needs a device feature.
pub trait Value: Pod + sealed::Sealed {}

/// The types of weights, and so of their sums: `u32`, `i32` and `f32`.
pub trait Weight: Value {}

mod sealed {
    pub trait Sealed: upsweep_kernels::internal::Formatted {}
}

macro_rules! values {
    ($($ty:ty),*) => {$(
        impl Value for $ty {}
        impl sealed::Sealed for $ty {}
    )*};
}

values!(u8, i8, u16, i16, u32, i32, u64, i64, F16, Bf16, f32, f64);

impl Weight for u32 {}
impl Weight for i32 {}
impl Weight for f32 {}

/// The output of a histogram: a [`Slice`], or an [`Array`] of `u32` for counts and of the weights' type for weights.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold a histogram",
    label = "give an `&Array<u32>` or a `Slice`"
)]
pub trait Totals<'a>: IntoSlice<'a> {}

impl<'a> Totals<'a> for Slice<'a> {}
impl<'a, W: Weight> Totals<'a> for &'a Array<W> {}
