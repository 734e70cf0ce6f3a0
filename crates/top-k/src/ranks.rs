//! [`Ranks`], the builder of k-th values, medians and quantiles. The code calls all of these a *search by rank*. It
//! checks the operands and runs a `TopKJob` or a `QuantilesJob`.

use upsweep_kernels::internal::{Axis, Common, Counted, OutputCount, Planner};
use upsweep_kernels::{Context, Error, Slice, axis_methods, plan_methods};
use upsweep_radix_sort::internal::Order;

use crate::job::TopKJob;
use crate::kernel::Outputs;
use crate::level::LevelKeys;
use crate::pick::Goal;
use crate::quantiles::QuantilesJob;

/// A fraction may add its own dispatches to the plan, so their number is limited.
const MAX_FRACTIONS: usize = 1024;

/// The ranks that the caller asked for, not yet checked.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    /// The k-th key, counted from 1.
    Kth(u64),
    /// A quantile for each fraction.
    Quantiles(&'a [f64]),
}

/// The builder of a k-th value, a median or quantiles, from the methods of [`TopK`](crate::TopK).
///
/// A result has the bits of the key that a stable sort would put at its rank, so it is the same on every run and
/// device.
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
        values: Slice<'a>,
    ) -> Self {
        Self { context, order, wanted, input, values, axis: None, common: Common::default() }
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
        let target = planner.output("values", self.values, self.order.format.bytes(), results)?;
        let count = keys.map_or(Counted::fixed(0), |keys| keys.level.count);
        planner.set_count(&[target], OutputCount::by_rows(count, length * inner, slots * inner));
        let Some(keys) = keys.filter(|_| slots > 0) else { return Ok(planner) };
        let outputs = Outputs {
            target,
            slots: slots as u32,
            slot_stride: inner as u32,
            ..Default::default()
        };
        match self.wanted {
            // A fixed count may have left every line too short for this rank.
            Wanted::Kth(k) if k > keys.length().into() => {}
            Wanted::Kth(k) => {
                let needed_rank = k as u32 - 1;
                let outputs = Outputs { needed_rank, ..outputs };
                planner.run(TopKJob { keys, goal: Goal::Rank(needed_rank), outputs })?;
            }
            Wanted::Quantiles(fractions) => {
                planner.run(QuantilesJob { keys, fractions, outputs })?;
            }
        }
        Ok(planner)
    }
}

impl Wanted<'_> {
    /// Checks the ranks against lines of `length` keys, and returns the number of results for each line.
    pub(crate) fn results(self, length: u64) -> Result<u64, Error> {
        let invalid = |argument, reason| Err(Error::InvalidArgument { argument, reason });
        match self {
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
