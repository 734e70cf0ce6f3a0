//! The number types that the primitives understand, and how each is stored.
//!
//! WGSL has no 8-bit or 64-bit numbers, and 16-bit floats only as an extension. So kernels handle every type as
//! 32-bit words, and are told how to interpret the bits by a `Format`.

use std::any::TypeId;
use std::fmt;

use bytemuck::{Pod, Zeroable};
use upsweep_shaders::Choice;
use upsweep_shaders::core::target;

use crate::Error;

/// An IEEE 754 half-precision float, held as its bits. `bytemuck` can cast a slice of `half::f16` to this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct F16(pub u16);

/// A bfloat16, which is the upper half of an `f32`, held as its bits. `bytemuck` can cast a slice of `half::bf16`
/// to this type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// All that the kernels need to know about a number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// How the bits are interpreted.
    pub kind: Kind,
    /// The width: 8, 16, 32 or 64.
    pub bits: u32,
    /// The number of fraction (mantissa) bits of a float. It is zero for other kinds.
    pub fraction: u32,
}

/// How the bits of a number are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A byte that is false if it is zero.
    Bool,
    /// An unsigned integer.
    Unsigned,
    /// A two's complement integer.
    Signed,
    /// A float with a sign bit, an exponent and a fraction, as in IEEE 754.
    Float,
}

/// What planning knows about an element type, which may be a number or a user's struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementType {
    /// The size in bytes.
    pub size: usize,
    /// The format, if the type is a number.
    pub format: Option<Format>,
}

impl ElementType {
    /// Describes `T`.
    pub fn of<T: 'static>() -> Self {
        Self { size: size_of::<T>(), format: Format::find::<T>() }
    }

    /// Describes a number of this format.
    pub fn number(format: Format) -> Self {
        Self { size: format.bytes() as usize, format: Some(format) }
    }

    /// Describes a type of `size` bytes that is not a number.
    pub fn of_size(size: usize) -> Self {
        Self { size, format: None }
    }

    /// Whether the type is a single float.
    pub fn is_float(self) -> bool {
        self.format.is_some_and(Format::is_float)
    }

    /// Returns the size in 32-bit words, or an error about `argument` if that is not a whole, positive number.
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

/// Names the type in an error, as the object of "an array of".
impl fmt::Display for ElementType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Format { kind, bits, fraction }) = self.format else {
            return write!(formatter, "{}-byte elements", self.size);
        };
        match (kind, bits, fraction) {
            (Kind::Bool, ..) => write!(formatter, "`bool`"),
            (Kind::Unsigned, ..) => write!(formatter, "`u{bits}`"),
            (Kind::Signed, ..) => write!(formatter, "`i{bits}`"),
            (Kind::Float, 16, 7) => write!(formatter, "`Bf16`"),
            (Kind::Float, 16, _) => write!(formatter, "`F16`"),
            (Kind::Float, ..) => write!(formatter, "`f{bits}`"),
        }
    }
}

/// A number type, which has a [`Format`].
pub trait Formatted {
    /// The format of this type.
    const ELEMENT_FORMAT: Format;
}

impl Format {
    /// The format of `u32`.
    pub const WORD: Self = Self::unsigned(32);

    /// Returns the format of an unsigned integer of `bits` bits.
    pub const fn unsigned(bits: u32) -> Self {
        Self { kind: Kind::Unsigned, bits, fraction: 0 }
    }

    /// Returns the format of `T`.
    pub const fn of<T: Formatted>() -> Self {
        T::ELEMENT_FORMAT
    }

    /// Returns the format of the numbers in a WGSL scalar, vector or atomic, if they have 32 bits.
    pub(crate) fn of_wgsl(ty: &naga::TypeInner) -> Option<Self> {
        use naga::{Scalar, TypeInner};
        let (&TypeInner::Scalar(scalar)
        | &TypeInner::Vector { scalar, .. }
        | &TypeInner::Atomic(scalar)) = ty
        else {
            return None;
        };
        let known = [
            (Scalar::U32, Self::WORD),
            (Scalar::I32, Self::of::<i32>()),
            (Scalar::F32, Self::of::<f32>()),
        ];
        known.into_iter().find(|it| it.0 == scalar).map(|it| it.1)
    }

    /// The size of one number in a buffer.
    pub fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }

    /// The number of 32-bit words that hold one number inside a kernel: 2 for a 64-bit type, and otherwise 1.
    pub fn words(self) -> u32 {
        self.bits.div_ceil(32)
    }

    /// Whether the number is a float.
    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Chooses how a kernel stores elements of this format, given that no two of its threads write the same
    /// element. Elements narrower than a word still share words with their neighbours, so they need atomic stores.
    pub fn owned_target(self) -> Choice {
        if self.bits >= 32 { target::PLAIN } else { target::ATOMIC }
    }

    /// Whether the top bit is a sign.
    pub fn has_sign(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Float)
    }
}

/// Implements [`Formatted`] and `Format::find` from a table of `KIND: TYPE = FRACTION BITS, …;`.
macro_rules! formats {
    ($($kind:ident: $($ty:ty = $fraction:literal),*;)*) => {
        $($(impl Formatted for $ty {
            const ELEMENT_FORMAT: Format =
                Format { kind: Kind::$kind, bits: 8 * size_of::<$ty>() as u32, fraction: $fraction };
        })*)*

        impl Format {
            /// Returns the format of `T`, or `None` if `T` is not a number.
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
