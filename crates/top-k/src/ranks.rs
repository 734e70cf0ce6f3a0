//! [`Ranks`], the builder of k-th values, medians and quantiles. The code calls all of these a *search by rank*. It
//! checks the operands and runs a `TopKJob` or an `InterpolationJob`.

use upsweep_kernels::internal::{Axis, Common, Counted, OutputCount, Planner};
use upsweep_kernels::{Context, Error, Slice, axis_methods, plan_methods};
use upsweep_radix_sort::internal::Order;

use crate::interpolation::{InterpolationJob, QuantileMethod};
use crate::job::TopKJob;
use crate::kernel::Outputs;
use crate::level::LevelKeys;
use crate::pick::Goal;

/// A fraction may add its own dispatches to the plan, so their number is limited.
const MAX_FRACTIONS: usize = 1024;

/// The ranks that the caller asked for, not yet checked.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    /// The k-th key, counted from 1.
    Kth(u64),
    /// A quantile for each fraction.
    Quantiles(&'a [f64]),
    /// The quantile at 0.5, but for how it interpolates.
    Median,
}

/// The builder of a k-th value, a median or quantiles, from the methods of [`TopK`](crate::TopK).
///
/// Unless a [`method`](Self::method) interpolates, a result has the bits of the key that a stable sort would put at its
/// rank. Every result is the same on every run and device.
///
/// Scratch is at most a quarter of the input or 8 bytes for each result, whichever is more, plus up to 2 KiB for
/// alignment. The exception is more than four quantiles of lines with over 1,024 keys, which may be read from a sorted
/// copy of the input. Those take the size of the input and the scratch of its sort, beside the 8 bytes for each
/// result. Each array must fit one binding. For these sizes, a key of one byte counts as two.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ranks<'a> {
    context: &'a Context,
    order: Order,
    wanted: Wanted<'a>,
    input: Slice<'a>,
    values: Slice<'a>,
    /// If the type of `values` is known, whether it is `f64` in place of the keys' type.
    are_values_widened: Option<bool>,
    method: Option<QuantileMethod>,
    axis: Option<Axis>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Ranks<'a>);

impl<'a> Ranks<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        wanted: Wanted<'a>,
        input: Slice<'a>,
        (values, are_values_widened): (Slice<'a>, Option<bool>),
    ) -> Self {
        let common = Common::default();
        Self {
            context,
            order,
            wanted,
            input,
            values,
            are_values_widened,
            method: None,
            axis: None,
            common,
        }
    }

    /// Chooses what a median or a quantile is when it falls between two keys. The default is the lower key.
    ///
    /// With [`Linear`](QuantileMethod::Linear) and [`Midpoint`](QuantileMethod::Midpoint), the results of integer keys
    /// are `f64`, and those of floats have the keys' type. They are computed in `f64`, in the steps that
    /// `numpy.quantile` takes, and then rounded. As there, a quantile may be NaN if either of its two keys is infinite,
    /// even at a whole rank. A median follows `numpy.median`: it is the middle key, or the mean of the middle two.
    ///
    /// Any method but `Lower` finds two keys for each result, so it takes the time and the scratch of twice as many
    /// quantiles, and scratch for those keys.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, QuantileMethod, TopK};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, quartiles) = (gpu.upload(&[40u32, 10, 30, 20])?, gpu.zeros::<f64>(3)?);
    /// let top_k = TopK::<u32>::new(&gpu)?;
    /// gpu.run(&top_k.quantiles(&keys, &[0.25, 0.5, 0.75], &quartiles).method(QuantileMethod::Linear).plan()?);
    /// assert_eq!(gpu.read_blocking(&quartiles)?, [17.5, 25.0, 32.5]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "interpolate", alias = "interpolation")]
    pub fn method(self, method: QuantileMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Orders floats as numbers, as NumPy and PyTorch do: -0 equals +0, and every NaN is the largest key,
    /// whatever its sign. The median or a quantile of a line with a NaN is the line's first NaN. This order
    /// is the default.
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Orders floats as [`f32::total_cmp`] does: -0 comes before +0, and a NaN is the smallest or the
    /// largest key by its sign. Medians and quantiles then go by rank alone, even in a line with a NaN.
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    axis_methods! {
        axis,
        /// Takes each run of `length` elements as a line. The input must be a whole number of such rows.
        rows,
        /// Takes the input as a row-major `[outer, length, inner]` tensor, whose lines run along its middle
        /// axis. A line's results run along the middle axis of the output too.
        axis
    }

    plan_methods! {
        /// The count cuts the flat input, so it may shorten a line or leave it empty. A median or a quantile is
        /// then taken over the line's live keys. The results of a line that has no live keys, or fewer than `k`,
        /// are left as they are.
        'a, context, axis
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep ranks");
        let ([outer, length, inner], keys) = LevelKeys::checked(
            &mut planner,
            &self.order,
            self.input,
            self.axis,
            self.common.count,
        )?;
        let slots = self.wanted.results(length)?;
        let results = outer.saturating_mul(slots).saturating_mul(inner);
        let method = self.checked_method()?;
        let size = method.internal_result_format(self.order.format).bytes();
        let target = planner.output("values", self.values, size, results)?;
        let count = keys.map_or(Counted::fixed(0), |keys| keys.level.count);
        let least = if let Wanted::Kth(k) = self.wanted { k } else { 1 };
        let live = OutputCount::by_rows(count, length * inner, slots * inner);
        planner.set_count(&[target], live.needing(least * inner));
        let Some(keys) = keys.filter(|_| slots > 0) else { return Ok(planner) };
        let outputs = Outputs {
            target,
            slots: slots as u32,
            slot_stride: inner as u32,
            ..Default::default()
        };
        let quantiles =
            |fractions, is_median| InterpolationJob { keys, fractions, method, is_median, outputs };
        match self.wanted {
            // A fixed count may have left every line too short for this rank.
            Wanted::Kth(k) if k > keys.length().into() => {}
            Wanted::Kth(k) => {
                let needed_rank = k as u32 - 1;
                let outputs = Outputs { needed_rank, ..outputs };
                planner.run(TopKJob { keys, goal: Goal::Rank(needed_rank), outputs })?;
            }
            Wanted::Quantiles(fractions) => planner.run(quantiles(fractions, false))?,
            Wanted::Median => planner.run(quantiles(&[0.5], true))?,
        }
        Ok(planner)
    }

    /// Returns the method, after checking that it suits the operation and the type of the output.
    fn checked_method(&self) -> Result<QuantileMethod, Error> {
        let (method, keys) = (self.method.unwrap_or_default(), self.order.format);
        let is_widened = method.internal_result_format(keys) != keys;
        let (argument, reason) = match self.are_values_widened {
            _ if self.method.is_some() && matches!(self.wanted, Wanted::Kth(_)) => {
                ("method", "a k-th key never falls between two: leave it out")
            }
            Some(false) if is_widened => {
                ("values", "the method gives `f64` for integer keys: use an array of `f64`")
            }
            Some(true) if !is_widened => (
                "values",
                "the method gives keys: use an array of their type, or the method `Linear`",
            ),
            _ => return Ok(method),
        };
        Err(Error::InvalidArgument { argument, reason: reason.into() })
    }
}

impl Wanted<'_> {
    /// Checks the ranks against lines of `length` keys, and returns the number of results for each line.
    pub(crate) fn results(self, length: u64) -> Result<u64, Error> {
        let invalid = |argument, reason| Err(Error::InvalidArgument { argument, reason });
        match self {
            Self::Median => Ok(1),
            Self::Kth(k) if (1..=length).contains(&k) => Ok(1),
            Self::Kth(_) => invalid(
                "k",
                format!("a line has {length} elements: choose a rank from 1 to {length}"),
            ),
            Self::Quantiles(fractions) if fractions.len() > MAX_FRACTIONS => {
                let (len, max) = (fractions.len() as u64, MAX_FRACTIONS as u64);
                Err(Error::TooLong { argument: "fractions", len, max })
            }
            Self::Quantiles(fractions) => {
                match fractions.iter().find(|it| !(0.0..=1.0).contains(*it)) {
                    Some(fraction) => invalid(
                        "fractions",
                        format!("one of them is {fraction}: keep each between 0 and 1"),
                    ),
                    None => Ok(fractions.len() as u64),
                }
            }
        }
    }
}
