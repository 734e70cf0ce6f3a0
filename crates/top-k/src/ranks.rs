//! The builder of k-th values, medians and quantiles.

use upsweep_kernels::internal::{Axis, Common, Planner};
use upsweep_kernels::{Context, Error, Slice, axis_methods, plan_methods};
use upsweep_radix_sort::internal::Order;

use crate::job::{Keys, TopKJob};
use crate::kernel::Outputs;
use crate::pick::Goal;

const MAX_FRACTIONS: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    Kth(u64),
    Quantiles(&'a [f64]),
}

/// A search for keys by their rank being described; see [`TopK`](crate::TopK).
///
/// A result has the bits of the key that a stable sort would put at its rank, so it is the same on every run
/// and device. With a count, a quantile is that of a line's live keys. A line that has none, or fewer than
/// `k`, leaves its results as they are. Scratch is at most a quarter of the input, or 8 bytes a line, and
/// up to 2 KiB more for alignment. Each array must fit one binding.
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
        /// Takes each run of `length` elements as a line. The input is a whole number of such rows.
        rows,
        /// Takes the input as a row-major `[outer, length, inner]` tensor, whose lines run along its middle
        /// axis. The output has the results of a line along that axis too.
        axis
    }

    plan_methods!('a, context, axis);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep ranks");
        let ([outer, length, inner], keys) =
            Keys::checked(&mut planner, &self.order, self.input, self.axis, self.common.count)?;
        let goals = self.wanted.goals(length)?;
        let results = outer.saturating_mul(goals.len() as u64).saturating_mul(inner);
        let target = planner.output("values", self.values, self.order.format.bytes(), results)?;
        let Some(keys) = keys else { return Ok(planner) };
        let (slots, slot_stride) = (goals.len() as u32, inner as u32);
        for (goal, first_slot) in goals.into_iter().zip(0..) {
            let needed_rank = if let Goal::Rank(rank) = goal { rank } else { 0 };
            let outputs = Outputs {
                target,
                slots,
                first_slot,
                slot_stride,
                needed_rank,
                ..Default::default()
            };
            if needed_rank < keys.lines.line_length {
                planner.run(TopKJob { keys, goal, outputs })?;
            }
        }
        Ok(planner)
    }
}

impl Wanted<'_> {
    /// In lines of `length`.
    pub(crate) fn goals(self, length: u64) -> Result<Vec<Goal>, Error> {
        let invalid = |argument, reason| Err(Error::InvalidArgument { argument, reason });
        match self {
            Self::Kth(k) if (1..=length).contains(&k) => {
                Ok(vec![Goal::Rank((k - 1).min(u32::MAX.into()) as u32)])
            }
            Self::Kth(_) => {
                invalid("k", format!("a line has {length} elements: keep it from 1 to that"))
            }
            Self::Quantiles(fractions) if fractions.len() > MAX_FRACTIONS => {
                let (len, max) = (fractions.len() as u64, MAX_FRACTIONS as u64);
                Err(Error::TooLong { argument: "fractions", len, max })
            }
            Self::Quantiles(fractions) => match fractions
                .iter()
                .find(|it| !(0.0..=1.0).contains(*it))
            {
                Some(fraction) => {
                    invalid("fractions", format!("one is {fraction}: keep each from 0 to 1"))
                }
                None => Ok(fractions.iter().map(|&fraction| Goal::Quantile(fraction)).collect()),
            },
        }
    }
}
