//! The traits that say which types a histogram takes as values and as weights.

use bytemuck::Pod;
use upsweep_kernels::{Bf16, F16};

/// The types that can be counted: integers of 8, 16 and 32 bits, `f32`, [`F16`] and [`Bf16`]. Types narrower than
/// 32 bits are packed in a buffer without padding.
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

values!(u8, i8, u16, i16, u32, i32, F16, Bf16, f32);

impl Weight for u32 {}
impl Weight for i32 {}
impl Weight for f32 {}
