//! The operators that a scan can use.

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::scan::{number, value};
use upsweep_kernels::internal::{UserOperator, Variant};

/// A built-in operator.
///
/// Integers wrap. Float `Min` and `Max` propagate NaN, and order -0.0 below 0.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Starts from 0.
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

/// The types that have the built-in operators: `u32`, `i32`, `f32`, `u64` and `i64`.
/// None of them needs a device feature.
pub trait Number: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const SIGNED: bool;
        const FLOAT: bool;
    }
}

macro_rules! numbers {
    ($($ty:ty: $signed:literal, $float:literal;)*) => {
        $(
            impl Number for $ty {}
            impl sealed::Sealed for $ty {
                const SIGNED: bool = $signed;
                const FLOAT: bool = $float;
            }
        )*

        /// Every type with `op`.
        pub(crate) fn numbers(op: Op) -> Vec<Operator> {
            vec![$(Operator::number::<$ty>(op)),*]
        }
    };
}

numbers! {
    u32: false, false;
    i32: true, false;
    f32: true, true;
    u64: false, false;
    i64: true, false;
}

/// An operator on values of some words.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Operator {
    Number { op: Op, signed: bool, float: bool, words: u32 },
    User { source: UserOperator, words: u32 },
    Runs,
}

impl Operator {
    /// `op` on `T`.
    pub fn number<T: Number>(op: Op) -> Self {
        Self::Number { op, signed: T::SIGNED, float: T::FLOAT, words: size_of::<T>() as u32 / 4 }
    }

    pub(crate) fn words(&self) -> u32 {
        match self {
            Self::Number { words, .. } | Self::User { words, .. } => *words,
            Self::Runs => 2,
        }
    }

    pub(crate) fn describe(&self, variant: Variant) -> Variant {
        match *self {
            Self::Number { op, signed, float, words } => variant
                .choose(value::NUMBER)
                .choose(if words == 1 { number::NARROW } else { number::WIDE })
                .specialize("UPS_OPERATOR", op as u32)
                .specialize("UPS_IS_SIGNED", signed)
                .specialize("UPS_IS_FLOAT", float),
            Self::User { ref source, .. } => {
                variant.choose(value::USER).user_code(source.code.clone())
            }
            Self::Runs => variant.choose(value::RUNS),
        }
    }
}
