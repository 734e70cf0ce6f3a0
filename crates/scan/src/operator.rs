//! The operators that a scan can use.

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::scan::{number, value};
use upsweep_kernels::internal::{Format, UserOperator, Variant, Wanted};
use upsweep_kernels::{Bf16, F16};

use crate::array::Layout;

/// A built-in operator.
///
/// Integers wrap. Float `Min` and `Max` propagate NaN, and order -0.0 below 0.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Starts from 0. A float sum of nothing but -0 is -0, except in an exclusive scan, whose results
    /// all include the +0 that it starts from.
    #[doc(alias = "Add")]
    Sum,
    /// Starts from 1.
    #[doc(alias = "Mul")]
    Product,
    /// Starts from the type's highest value, or infinity.
    Min,
    /// Starts from the type's lowest value, or negative infinity.
    Max,
}

/// The types that have the built-in operators: `u32`, `i32`, `f32`, `u64`, `i64`, `f64`, [`F16`] and
/// [`Bf16`]. None of them needs a device feature.
///
/// The 16-bit floats lie two to a word. They are combined in `f32`, and each result is rounded once.
/// Sums and products of `f64` are made in integers, which takes several times as long.
pub trait Number: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed: upsweep_kernels::internal::Formatted {}
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {}
        impl sealed::Sealed for $ty {}
    )*};
}

numbers!(u32, i32, f32, u64, i64, f64, F16, Bf16);

/// An operator on values of some words.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Operator {
    Number {
        op: Op,
        format: Format,
    },
    User(UserOperator),
    /// See `scan/value/highest.wgsl`.
    Highest {
        format: Format,
        claims: u32,
        claim_words: u32,
    },
    Runs,
    Saturating,
}

impl Operator {
    /// `op` on `T`.
    pub fn number<T: Number>(op: Op) -> Self {
        Self::Number { op, format: Format::of::<T>() }
    }

    /// On the values of `scan/element/candidate.wgsl`.
    pub(crate) fn candidates(format: Format) -> Self {
        Self::Highest { format, claims: 1, claim_words: 1 + format.words() }
    }

    /// On those of `scan/element/box.wgsl`.
    pub(crate) fn boxes(format: Format, components: u32) -> Self {
        Self::Highest { format, claims: 2 * components, claim_words: format.words() }
    }

    /// How the caller stores its values.
    pub(crate) fn layout(&self) -> Layout {
        match *self {
            Self::Number { format, .. } => Layout::numbers(format, 1),
            Self::User(ref source) => Layout::words(source.scalar_types.len() as u32),
            Self::Highest { claims, claim_words, .. } => Layout::words(claims * claim_words),
            Self::Runs => Layout::words(2),
            Self::Saturating => Layout::words(1),
        }
    }

    pub(crate) fn words(&self) -> u32 {
        self.layout().words
    }

    /// What a map must return.
    pub(crate) fn wanted(&self) -> Wanted<'_> {
        match *self {
            Self::Number { format, .. } => Wanted::Number(format),
            Self::User(ref source) => Wanted::Scalars(&source.scalar_types),
            _ => Wanted::Words(self.words()),
        }
    }

    pub(crate) fn is_float_sum(&self) -> bool {
        matches!(self, Self::Number { op: Op::Sum, format } if format.is_float())
    }

    pub(crate) fn has_callers_floats(&self) -> bool {
        matches!(self, Self::User(source) if source.has_floats)
    }

    /// Whether its code is so long that kernels should hold few copies of it.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self, Self::Number { format, .. } if *format == Format::of::<f64>())
    }

    pub(crate) fn describe(&self, variant: Variant) -> Variant {
        let typed = |variant: Variant, format: Format| {
            variant
                .specialize("UPS_IS_SIGNED", format.has_sign())
                .specialize("UPS_IS_FLOAT", format.is_float())
        };
        match *self {
            Self::Number { op, format } => {
                let variant = typed(variant, format)
                    .choose(value::NUMBER)
                    .specialize("UPS_OPERATOR", op as u32);
                match format.words() {
                    1 => variant.choose(number::NARROW),
                    _ => variant.choose(number::WIDE).arithmetic(format),
                }
            }
            Self::User(ref source) => variant.choose(value::USER).user_code(source.code.clone()),
            Self::Highest { format, claims, claim_words } => typed(variant, format)
                .choose(value::HIGHEST)
                .constant("UPS_NUMBER_WORDS", format.words())
                .constant("UPS_CLAIMS", claims)
                .constant("UPS_CLAIM_WORDS", claim_words),
            Self::Runs => variant.choose(value::RUNS),
            Self::Saturating => variant.choose(value::SATURATING),
        }
    }
}
