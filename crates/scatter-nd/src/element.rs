//! The element types and the index types that a tensor can have.

use bytemuck::{CheckedBitPattern, NoUninit};
pub(crate) use upsweep_kernels::internal::{Format, Kind};
use upsweep_kernels::{Bf16, F16};

/// An element type: `f32`, `f64`, [`F16`], [`Bf16`], an integer of 8 to 64 bits, or `bool`.
///
/// Elements are packed as ONNX packs them, without padding; a `bool` is a byte that is 0 or 1. No
/// type needs a device feature.
pub trait Element: NoUninit + CheckedBitPattern + sealed::Sealed {}

/// An index type: `i64`, as in ONNX, or `i32` or `u32`.
pub trait IndexType: Element + Into<i64> {}

mod sealed {
    pub trait Sealed: upsweep_kernels::internal::Formatted {}
}

macro_rules! elements {
    ($($ty:ty),*) => {
        $(
            impl Element for $ty {}
            impl sealed::Sealed for $ty {}
        )*

        /// The formats of all the element types.
        pub(crate) const FORMATS: &[Format] = &[$(Format::of::<$ty>()),*];
    };
}

elements!(bool, u8, u16, u32, u64, i8, i16, i32, i64, F16, Bf16, f32, f64);

impl IndexType for i32 {}
impl IndexType for u32 {}
impl IndexType for i64 {}
