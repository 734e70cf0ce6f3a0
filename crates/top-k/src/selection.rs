//! [`Selection`], the builder of a top-k. It checks the operands and runs one `TopKJob`.

use upsweep_kernels::internal::{Axis, Common, Counted, OutputCount, Planner};
use upsweep_kernels::{Context, Error, Slice, axis_methods, plan_methods};
use upsweep_radix_sort::internal::Order;

use crate::job::TopKJob;
use crate::kernel::Outputs;
use crate::level::LevelKeys;
use crate::pick::Goal;

/// The builder of a top-k, from [`TopK::largest`](crate::TopK::largest) or
/// [`TopK::smallest`](crate::TopK::smallest).
///
/// The result is the same on every run and device, and the time hardly depends on the keys.
///
/// While `k` is under a hundredth of a line, scratch is at most a quarter of the input. For a larger `k` it is up
/// to a fifth of the input, plus about 20 bytes for each result, or 28 with 64-bit keys. Each array must fit one
/// binding. For these sizes, a key of one byte counts as two.
#[derive(Clone, Debug)]
#[must_use]
pub struct Selection<'a> {
    context: &'a Context,
    order: Order,
    k: u64,
    input: Slice<'a>,
    values: Slice<'a>,
    indices: Slice<'a>,
    /// The words in an index: 1 for `u32` and 2 for `i64`.
    index_words: u32,
    is_sorted: bool,
    axis: Option<Axis>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Selection<'a>);

impl<'a> Selection<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        k: u64,
        [input, values, indices]: [Slice<'a>; 3],
        index_words: u32,
    ) -> Self {
        Self {
            context,
            order,
            k,
            input,
            values,
            indices,
            index_words,
            is_sorted: true,
            axis: None,
            common: Common::default(),
        }
    }

    /// Leaves each line's results in the order of their indices, which saves sorting them.
    pub fn unsorted(self) -> Self {
        Self { is_sorted: false, ..self }
    }

    /// Writes the indices as `i64`, as ONNX does.
    pub fn i64_indices(self) -> Self {
        Self { index_words: 2, ..self }
    }

    /// Orders floats as numbers, as ONNX and PyTorch do: -0 equals +0, and every NaN is the largest key,
    /// whatever its sign. Every key keeps its own bits. This order is the default.
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Orders floats as [`f32::total_cmp`] does: -0 comes before +0, and a NaN is the smallest or the
    /// largest key by its sign.
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    axis_methods! {
        axis,
        /// Takes each run of `length` elements as a line. The input must be a whole number of such rows.
        rows,
        /// Takes the input as a row-major `[outer, length, inner]` tensor, whose lines run along its middle
        /// axis. The outputs are `[outer, k, inner]`.
        axis
    }

    plan_methods! {
        /// The count cuts the flat input, so it may shorten a line or leave it empty. A line with fewer than `k`
        /// live keys gets only that many results, and the rest of its values and indices are left as they are.
        'a, context, axis
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep top-k");
        let ([outer, length, inner], keys) = LevelKeys::checked(
            &mut planner,
            &self.order,
            self.input,
            self.axis,
            self.common.count,
        )?;
        let (k, index_words) = (self.k, self.index_words);
        if k > length {
            let reason = format!("a line has {length} elements: pick from 0 to {length} of them");
            return Err(Error::InvalidArgument { argument: "k", reason });
        }
        let results = outer.saturating_mul(k).saturating_mul(inner);
        let outputs = Outputs {
            target: planner.output("values", self.values, self.order.format.bytes(), results)?,
            indices: planner.output(
                "indices",
                self.indices,
                4 * u64::from(index_words),
                results,
            )?,
            index_words,
            slots: k as u32,
            slot_stride: inner as u32,
            ..Default::default()
        };
        let count = keys.map_or(Counted::fixed(0), |keys| keys.level.count);
        let live = match (outer, inner) {
            (1, 1) => Counted { limit: count.limit.min(k as u32), ..count }.into(),
            (_, 1) => OutputCount::by_rows(count, length, k).cut_to_live(),
            // The results of neighbouring lines are interleaved, so they are live only if every line has all of its
            // own.
            _ => OutputCount::by_rows(count, length * inner, k * inner).needing(k * inner),
        };
        planner.set_count(&[outputs.target, outputs.indices], live);
        if let Some(keys) = keys.filter(|_| k > 0) {
            // A fixed count may have shortened every line to fewer than `k` keys.
            let k = keys.lines.line_length.min(k as u32);
            let goal = if self.is_sorted { Goal::Sorted(k) } else { Goal::InLineOrder(k) };
            planner.run(TopKJob { keys, goal, outputs })?;
        }
        Ok(planner)
    }
}
