//! Quantiles that fall between two keys: [`QuantileMethod`], and the job that finds both keys and combines them. See
//! `shaders/top_k/interpolate.wgsl`.

use upsweep_kernels::internal::shaders::top_k as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Format, Job, Lines, Planner, Range, Variant};
use upsweep_kernels::{Array, Error, IntoSlice, Slice, params};

use crate::kernel::{Outputs, WRITE_THREADS};
use crate::level::LevelKeys;
use crate::quantiles::{Quantile, QuantilesJob};

/// What a quantile or a median is when its place, `fraction * (n - 1)`, falls between two of the `n` sorted keys. The
/// methods are those of `numpy.quantile` with the same names. [`Ranks::method`](crate::Ranks::method) takes one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QuantileMethod {
    /// The lower key.
    #[default]
    Lower,
    /// The higher key.
    Higher,
    /// The nearer key or, halfway between them, the one whose rank from 0 is even.
    Nearest,
    /// The mean of the two keys. Integer keys give an `f64`.
    Midpoint,
    /// The point on the straight line between the two keys. This is the default of NumPy, pandas and PyTorch, and SQL's
    /// `PERCENTILE_CONT`. Integer keys give an `f64`.
    Linear,
}

/// The number by which the shader knows NumPy's `median`. It follows those of the [`QuantileMethod`]s.
const MEAN_OF_MIDDLE: u32 = 5;

impl QuantileMethod {
    fn interpolates(self) -> bool {
        matches!(self, Self::Midpoint | Self::Linear)
    }

    /// Returns the format of the quantiles of keys that have this format.
    #[doc(hidden)]
    pub fn internal_result_format(self, keys: Format) -> Format {
        if self.interpolates() && !keys.is_float() { Format::of::<f64>() } else { keys }
    }
}

/// The output of a median or of quantiles of keys of type `K`: a [`Slice`], an `&Array<K>` or, for integer keys, an
/// `&Array<f64>`. The [`QuantileMethod`] decides which of the two types is right, and `plan` checks that.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold quantiles of `{K}`",
    label = "give an `&Array<{K}>`, a `Slice` or, to interpolate integers, an `&Array<f64>`"
)]
pub trait QuantileOutput<'a, K>: IntoSlice<'a> {
    /// Returns the slice and, if its type is known, whether that is `f64` in place of `K`.
    #[doc(hidden)]
    fn into_output(self) -> (Slice<'a>, Option<bool>);
}

impl<'a, K> QuantileOutput<'a, K> for Slice<'a> {
    fn into_output(self) -> (Slice<'a>, Option<bool>) {
        (self, None)
    }
}

impl<'a, K: Copy> QuantileOutput<'a, K> for &'a Array<K> {
    fn into_output(self) -> (Slice<'a>, Option<bool>) {
        (self.into_slice(), Some(false))
    }
}

macro_rules! quantiles_in_f64 {
    ($($key:ty),*) => {$(
        impl<'a> QuantileOutput<'a, $key> for &'a Array<f64> {
            fn into_output(self) -> (Slice<'a>, Option<bool>) {
                (self.into_slice(), Some(true))
            }
        }
    )*};
}

quantiles_in_f64!(u8, i8, u16, i16, u32, i32, u64, i64);

params! {
    struct InterpolationParams {
        count: Counted,
        method: u32,
        key_bits: u32,
        /// The fraction bits of a float key, or 0 for an integer.
        key_fraction: u32,
        key_has_sign: u32,
        result_bits: u32,
        /// The quantiles of each line.
        slots: u32,
        /// The distance in the output between the quantiles of a line.
        slot_stride: u32,
        /// Always 0, as the float arithmetic requires.
        zero: u32,
        neighbours: Range,
        fractions: Range,
        results: Range,
    }
}

pub(crate) fn variant() -> Variant {
    Variant::new(wgsl::INTERPOLATE, "ups_interpolate")
        .params::<Lines>()
        .params::<InterpolationParams>()
        .arithmetic(Format::of::<f64>())
        .constant("UPS_THREADS", WRITE_THREADS)
}

/// Finds the quantiles of each line by any method, and writes them to the caller's output.
pub(crate) struct InterpolationJob<'a> {
    pub(crate) keys: LevelKeys<'a>,
    pub(crate) fractions: &'a [f64],
    pub(crate) method: QuantileMethod,
    /// Whether this is the median, which NumPy computes otherwise than the quantile at 0.5.
    pub(crate) is_median: bool,
    pub(crate) outputs: Outputs,
}

impl Job for InterpolationJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { keys, fractions, method, is_median, outputs } = self;
        let at = |fraction, is_next| Quantile { fraction, is_next };
        if method == QuantileMethod::Lower {
            let fractions = &Vec::from_iter(fractions.iter().map(|&it| at(it, false)));
            return planner.run(QuantilesJob { keys, fractions, outputs });
        }
        let (format, lines) = (keys.order.format, keys.lines);
        let results = u64::from(lines.number()) * u64::from(outputs.slots);
        if 2 * results > Planner::MAX_LEN {
            return Err(Error::TooLong {
                argument: "values",
                len: results,
                max: Planner::MAX_LEN / 2,
            });
        }
        let neighbours = planner.scratch((2 * results * format.bytes()).div_ceil(4));
        let pairs = fractions.iter().flat_map(|&it| [at(it, false), at(it, true)]);
        let (slots, slot_stride) = (2 * outputs.slots, lines.inner);
        planner.run(QuantilesJob {
            keys,
            fractions: &Vec::from_iter(pairs),
            outputs: Outputs { target: neighbours, slots, slot_stride, ..outputs },
        })?;

        // The kernel takes no fraction of -0.
        let bits = fractions.iter().map(|it| it.abs().to_bits());
        let params = InterpolationParams {
            count: keys.level.count,
            method: if is_median && method.interpolates() { MEAN_OF_MIDDLE } else { method as u32 },
            key_bits: format.bits,
            key_fraction: format.fraction,
            key_has_sign: format.has_sign().into(),
            result_bits: method.internal_result_format(format).bits,
            slots: outputs.slots,
            slot_stride: outputs.slot_stride,
            zero: 0,
            neighbours,
            fractions: planner.table(bits.flat_map(|it| [it as u32, (it >> 32) as u32]).collect()),
            results: outputs.target,
        };
        let arguments = Arguments::from(&lines).with(&params);
        planner.dispatch(variant(), workgroups(results, WRITE_THREADS)?, arguments)
    }
}
