//! The types of elements and of indices.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

pub(crate) use sealed::{Format, Kind};

/// An element type: `f32`, `f64`, [`F16`], an integer of 8 to 64 bits, or `bool`.
///
/// Elements are packed as ONNX packs them, without padding; a `bool` is a byte that is 0 or 1. No
/// type needs a device feature.
pub trait Element: NoUninit + CheckedBitPattern + sealed::Sealed {}

/// An index type: `i64`, as in ONNX, or `i32` or `u32`.
pub trait IndexType: Element + Into<i64> {}

/// An IEEE 754 half-precision float, as its bits. `bytemuck` casts slices of `half::f16` to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct F16(pub u16);

#[allow(unreachable_pub, reason = "a sealed trait is public in name only")]
mod sealed {
    pub trait Sealed {
        const FORMAT: Format;
    }

    /// All that the kernels know of a type.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Format {
        pub kind: Kind,
        pub bits: u32,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Kind {
        Bool,
        Unsigned,
        Signed,
        Float,
    }
}

impl Format {
    pub(crate) const WORD: Self = Self::unsigned(32);

    pub(crate) const fn unsigned(bits: u32) -> Self {
        Self { kind: Kind::Unsigned, bits }
    }

    pub(crate) const fn of<T: Element>() -> Self {
        T::FORMAT
    }

    pub(crate) fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }
}

macro_rules! elements {
    ($($kind:ident: $($ty:ty),*;)*) => {
        $($(
            impl Element for $ty {}

            impl sealed::Sealed for $ty {
                const FORMAT: Format = Format { kind: Kind::$kind, bits: 8 * size_of::<$ty>() as u32 };
            }
        )*)*

        impl Format {
            pub(crate) const ALL: &[Self] = &[$($(Self::of::<$ty>(),)*)*];
        }
    };
}

elements! {
    Bool: bool;
    Unsigned: u8, u16, u32, u64;
    Signed: i8, i16, i32, i64;
    Float: F16, f32, f64;
}

impl IndexType for i32 {}
impl IndexType for u32 {}
impl IndexType for i64 {}
