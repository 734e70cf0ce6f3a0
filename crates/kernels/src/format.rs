//! The types of number that the primitives know, and how each is stored.

use std::any::TypeId;

use bytemuck::{Pod, Zeroable};
use upsweep_shaders::File;
use upsweep_shaders::core::target;

use crate::Error;

/// An IEEE 754 half-precision float, as its bits. `bytemuck` casts slices of `half::f16` to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct F16(pub u16);

/// A bfloat16, the upper half of an `f32`, as its bits. `bytemuck` casts slices of `half::bf16` to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// All that the kernels know of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Format {
    pub kind: Kind,
    pub bits: u32,
    /// The bits after a float's point, or else zero.
    pub fraction: u32,
}

/// What a type's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
}

/// Any type, as far as planning knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct ElementType {
    pub size: usize,
    /// Only a number has one.
    pub format: Option<Format>,
}

impl ElementType {
    /// `T`.
    pub fn of<T: 'static>() -> Self {
        Self { size: size_of::<T>(), format: Format::find::<T>() }
    }

    /// One that is no number.
    pub fn of_size(size: usize) -> Self {
        Self { size, format: None }
    }

    /// Whether it is a single float.
    pub fn is_float(self) -> bool {
        self.format.is_some_and(Format::is_float)
    }

    /// Its size in words, or an error about `argument` if that is not a whole, positive number.
    pub fn words(self, argument: &'static str) -> Result<u32, Error> {
        let size = self.size;
        let words =
            u32::try_from(size / 4).ok().filter(|&words| words > 0 && size.is_multiple_of(4));
        words.ok_or_else(|| Error::InvalidArgument {
            argument,
            reason: format!("an element has {size} bytes: pad its type to a multiple of 4"),
        })
    }
}

/// A type that has a [`Format`].
pub trait Formatted {
    /// That.
    const ELEMENT_FORMAT: Format;
}

impl Format {
    /// That of `u32`.
    pub const WORD: Self = Self::unsigned(32);

    /// That of an unsigned integer.
    pub const fn unsigned(bits: u32) -> Self {
        Self { kind: Kind::Unsigned, bits, fraction: 0 }
    }

    /// That of `T`.
    pub const fn of<T: Formatted>() -> Self {
        T::ELEMENT_FORMAT
    }

    /// Its size.
    pub fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }

    /// The words that hold one in a kernel.
    pub fn words(self) -> u32 {
        self.bits.div_ceil(32)
    }

    /// Whether it is a float.
    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// The file of `core/target` for a kernel in which no two threads write one element.
    pub fn owned_target(self) -> File {
        if self.bits >= 32 { target::PLAIN } else { target::ATOMIC }
    }

    /// Whether its top bit is a sign.
    pub fn has_sign(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Float)
    }
}

macro_rules! formats {
    ($($kind:ident: $($ty:ty = $fraction:literal),*;)*) => {
        $($(impl Formatted for $ty {
            const ELEMENT_FORMAT: Format =
                Format { kind: Kind::$kind, bits: 8 * size_of::<$ty>() as u32, fraction: $fraction };
        })*)*

        impl Format {
            /// That of `T`, if it has one.
            pub fn find<T: 'static>() -> Option<Self> {
                let known = [$($((TypeId::of::<$ty>(), Self::of::<$ty>()),)*)*];
                known.into_iter().find(|it| it.0 == TypeId::of::<T>()).map(|it| it.1)
            }
        }
    };
}

formats! {
    Bool: bool = 0;
    Unsigned: u8 = 0, u16 = 0, u32 = 0, u64 = 0;
    Signed: i8 = 0, i16 = 0, i32 = 0, i64 = 0;
    Float: F16 = 10, Bf16 = 7, f32 = 23, f64 = 52;
}
