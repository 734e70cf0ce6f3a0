//! The operators on values: the built-in ones, a caller's WGSL, and three that other products use inside. Each is a
//! branch of `scan/operator.wgsl`.

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::scan::{scan_operator, wide_arithmetic};
use upsweep_kernels::internal::{Format, Profile, UserOperator, Variant, Vendor, Wanted};
use upsweep_kernels::{Bf16, Error, F16, wgpu};

use super::layout::Layout;

/// A built-in operator.
///
/// Integers wrap. Float `Min` and `Max` propagate NaN, and order -0.0 below 0.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// Addition, which starts from 0. A float sum of nothing but -0 is -0, except in an exclusive scan, whose results
    /// all include the +0 that it starts from.
    #[doc(alias = "Add")]
    Sum,
    /// Multiplication, which starts from 1.
    #[doc(alias = "Mul")]
    Product,
    /// The minimum, which starts from the type's highest value, or from infinity for a float.
    Min,
    /// The maximum, which starts from the type's lowest value, or from negative infinity for a float.
    Max,
    /// `ln(exp(a) + exp(b) + …)` of floats, which starts from negative infinity. It is the normalizer of a softmax, or
    /// the sum of probabilities that are kept as logarithms.
    ///
    /// It never overflows or underflows, since each term is taken relative to the largest. A line with a NaN gives
    /// NaN, and otherwise one with +inf gives +inf. An empty line, or one of nothing but -inf, gives -inf.
    ///
    /// Before its last rounding, a result's absolute error is about the relative error of a float sum of the same
    /// shape, which [`Scanner`](crate::Scanner) states. `f64` is emulated with integers on every device, which is
    /// accurate to about 2^-48 but much slower than a sum.
    ///
    /// ```
    /// use upsweep_scan::{Error, Op, blocking};
    ///
    /// let total = blocking::reduce(&[1000f32, f32::NEG_INFINITY, 1000.0], Op::LogSumExp)?;
    /// assert_eq!(total, 1000.0 + 2f32.ln());
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "logsumexp", alias = "logcumsumexp", alias = "logaddexp")]
    LogSumExp,
}

/// The types that have the built-in operators: `u32`, `i32`, `f32`, `u64`, `i64`, `f64`, [`F16`] and
/// [`Bf16`]. None of them needs a device feature.
///
/// The 16-bit floats are stored two to a word. They are combined in `f32`, and each result is rounded once.
/// Sums and products of `f64` use the hardware on NVIDIA's GPUs under Vulkan, if the device has the features that
/// [`requirements`](upsweep_kernels::requirements) lists. Elsewhere they are emulated with integers, which rounds in
/// the same way but takes a few times as long.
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

/// An associative operator on values of a fixed number of words.
#[derive(Clone, Debug)]
pub enum Operator {
    /// A built-in operator on numbers.
    Number {
        /// The operator.
        op: Op,
        /// The type of the numbers.
        format: Format,
    },
    /// A caller's `identity` and `combine`.
    User(UserOperator),
    /// The maximum of each of several unsigned scores, for argmin, argmax and boxes; see `reduce/extremes.wgsl`.
    HighestScore {
        /// The type of the numbers that the scores are made from.
        format: Format,
        /// The number of scores in a value.
        scores: u32,
        /// The number of words in a score.
        score_words: u32,
    },
    /// For run lengths: counts the runs that have ended, and tracks where the next one starts.
    RunEnds,
    /// For expansion: a sum of `u32` that stops at `u32::MAX`.
    SaturatingSum,
}

impl Operator {
    /// The built-in operator `op` on numbers of type `T`.
    pub fn number<T: Number>(op: Op) -> Self {
        Self::Number { op, format: Format::of::<T>() }
    }

    /// The operator of argmin and argmax. A value is one score: a number's own, above a word for its position.
    pub(crate) fn candidates(format: Format) -> Self {
        Self::HighestScore { format, scores: 1, score_words: 1 + format.words() }
    }

    /// The operator of bounding boxes. A value has a score for the minimum and the maximum of each component.
    pub(crate) fn boxes(format: Format, components: u32) -> Self {
        Self::HighestScore { format, scores: 2 * components, score_words: format.words() }
    }

    /// How a value is stored in a buffer.
    pub(crate) fn layout(&self) -> Layout {
        match *self {
            Self::Number { format, .. } => Layout::numbers(format, 1),
            Self::User(ref source) => Layout::words(source.scalar_types.len() as u32),
            Self::HighestScore { scores, score_words, .. } => Layout::words(scores * score_words),
            Self::RunEnds => Layout::words(2),
            Self::SaturatingSum => Layout::words(1),
        }
    }

    /// The number of words in a value inside a kernel. A log-sum-exp has more there than in a buffer.
    pub(crate) fn words(&self) -> u32 {
        match self.layout().words {
            1 if self.is_log_sum() => 2,
            _ if self.is_log_sum() => 5,
            words => words,
        }
    }

    /// Fails if the operator is not defined for its type.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Number { op: Op::LogSumExp, format } if !format.is_float() => {
                let reason =
                    "log-sum-exp gives floats: scan `f32`, and `map` integers to that".into();
                Err(Error::InvalidArgument { argument: "op", reason })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_log_sum(&self) -> bool {
        matches!(self, Self::Number { op: Op::LogSumExp, .. })
    }

    /// Whether the operator has a loop, as a log-sum-exp of `f64` has. A thread must then combine few values, because
    /// lavapipe 22.3 leaves all loops after 65,535 iterations.
    pub(crate) fn loops(&self) -> bool {
        self.is_log_sum() && self.layout().words == 2
    }

    /// The WGSL type that a map must return for this operator.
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

    /// Whether the operator is a caller's WGSL that uses floats.
    pub(crate) fn has_callers_floats(&self) -> bool {
        matches!(self, Self::User(source) if source.has_floats)
    }

    /// Whether the operator is a sum or a product of `f64`.
    fn rounds_f64(&self) -> bool {
        matches!(self, Self::Number { op: Op::Sum | Op::Product, format } if *format == Format::of::<f64>())
    }

    /// Whether the operator's code is so long that a kernel should hold few copies of it. Emulated `f64` is.
    pub(crate) fn is_slow(&self, profile: &Profile) -> bool {
        (self.rounds_f64() && !has_exact_f64(profile)) || self.loops()
    }

    /// Adds the operator's choice and constants to `variant`.
    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let typed = |variant: Variant, format: Format| {
            variant
                .specialize("UPS_IS_SIGNED", format.has_sign())
                .specialize("UPS_IS_FLOAT", format.is_float())
        };
        match *self {
            Self::Number { op: Op::LogSumExp, format } => match format.words() {
                1 => variant.choose(scan_operator::LOG_SUM32),
                _ => variant.choose(scan_operator::LOG_SUM64).arithmetic(format),
            },
            Self::Number { op, format } => {
                let variant = typed(variant, format).specialize("UPS_OPERATOR", op as u32);
                match format.words() {
                    1 => variant.choose(scan_operator::NUMBER32),
                    _ => {
                        let variant = variant.choose(scan_operator::NUMBER64).arithmetic(format);
                        match self.rounds_f64() && has_exact_f64(profile) {
                            true => variant.choose(wide_arithmetic::HARDWARE_F64).with_f64(),
                            false => variant.choose(wide_arithmetic::EMULATED),
                        }
                    }
                }
            }
            Self::User(ref source) => {
                variant.choose(scan_operator::USER).user_code(source.code.clone())
            }
            Self::HighestScore { format, scores, score_words } => typed(variant, format)
                .choose(scan_operator::HIGHEST_SCORE)
                .constant("UPS_NUMBER_WORDS", format.words())
                .constant("UPS_SCORES", scores)
                .constant("UPS_SCORE_WORDS", score_words),
            Self::RunEnds => variant.choose(scan_operator::RUN_ENDS),
            Self::SaturatingSum => variant.choose(scan_operator::SATURATING_SUM),
        }
    }
}

/// Whether kernels may use the device's `f64`. The APIs let a device flush subnormals and ignore infinities and NaNs,
/// but NVIDIA's `f64` units have no such mode. The kernels need `u64` too, to make an `f64` from two words.
fn has_exact_f64(profile: &Profile) -> bool {
    profile.features.contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64)
        && profile.vendor == Some(Vendor::Nvidia)
        && !profile.has_fast_math()
}
