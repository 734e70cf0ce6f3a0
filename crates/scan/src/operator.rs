//! The operators that a scan can use.

use std::sync::Arc;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::scan;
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
        /// `UPS_KIND` in `value_number.wgsl`.
        const KIND: u32;
    }
}

macro_rules! numbers {
    ($($ty:ty = $kind:literal),*) => {
        $(
            impl Number for $ty {}
            impl sealed::Sealed for $ty {
                const KIND: u32 = $kind;
            }
        )*

        /// Every type with `op`.
        pub(crate) fn numbers(op: Op) -> Vec<Operator> {
            vec![$(Operator::number::<$ty>(op)),*]
        }
    };
}

numbers!(u32 = 0, i32 = 1, f32 = 2, u64 = 0, i64 = 1);

/// An operator on values of some words.
#[derive(Clone, Debug)]
pub(crate) enum Operator {
    Number { op: Op, kind: u32, words: u32 },
    User { source: Arc<UserOperator>, words: u32 },
    Runs,
}

impl Operator {
    pub(crate) fn number<T: Number>(op: Op) -> Self {
        Self::Number { op, kind: T::KIND, words: size_of::<T>() as u32 / 4 }
    }

    pub(crate) fn words(&self) -> u32 {
        match self {
            Self::Number { words, .. } | Self::User { words, .. } => *words,
            Self::Runs => 2,
        }
    }

    pub(crate) fn commutes(&self) -> bool {
        !matches!(self, Self::User { .. })
    }

    pub(crate) fn add_to(&self, variant: Variant) -> Variant {
        match self {
            Self::Number { op, kind, words } => variant
                .files(&[
                    scan::VALUE_NUMBER,
                    if *words == 1 { scan::VALUE_32 } else { scan::VALUE_64 },
                ])
                .specialize("UPS_OPERATOR", *op as u32)
                .specialize("UPS_KIND", *kind),
            Self::User { source, .. } => variant.operator(source),
            Self::Runs => variant.files(&[scan::VALUE_RUNS]),
        }
    }
}
