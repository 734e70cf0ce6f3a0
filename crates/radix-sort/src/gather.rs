//! Applies a permutation.

use upsweep_kernels::internal::shaders::radix_sort;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Common, Counted, Job, Planner, Range, Shape, Variant};
use upsweep_kernels::{Context, Error, Slice, params, plan_methods};

const SHAPE: Shape = Shape { threads: 256, items: 4 };

params! {
    /// A gather, which is also its kernel's parameters.
    #[allow(missing_docs)]
    pub struct GatherJob {
        count: Counted,
        values: Range,
        values_len: u32,
        value_words: u32,
        indices: Range,
        output: Range,
    }
}

pub(crate) fn variant(value_words: u32) -> Variant {
    Variant::new(radix_sort::GATHER, "ups_gather")
        .params::<GatherJob>()
        .shape(SHAPE)
        .constant("UPS_VALUE_WORDS", value_words)
}

impl Job for GatherJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let workgroups = workgroups(self.output.size() / 4, SHAPE.tile())?;
        planner.dispatch(variant(self.value_words), workgroups, &self)
    }
}

/// A gather being described; see [`Sorter::gather`](crate::Sorter::gather).
///
/// The count applies to the indices. An index past the values gives an element of zeros.
/// It is deterministic and needs no scratch. Each array must fit one binding.
///
/// ```
/// # use upsweep_radix_sort::{Slice, Sorter};
/// # let gpu = upsweep_testkit::tuned();
/// let (points, order) = (gpu.buffer(&[[0.0f32; 3], [1.0; 3]]), gpu.buffer(&[1u32, 0]));
/// let sorted = gpu.buffer(&[[0f32; 3]; 2]);
/// let [p, o, s] = [&points, &order, &sorted].map(|buffer| Slice::new(buffer, 2));
/// gpu.run(&Sorter::<u32, [f32; 3]>::new(&gpu.device)?.gather(p, o, s).plan()?);
/// assert_eq!(gpu.read::<[f32; 3]>(&sorted), [[1.0; 3], [0.0; 3]]);
/// # Ok::<(), upsweep_radix_sort::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Gather<'a> {
    context: &'a Context,
    value_words: u32,
    values: Slice<'a>,
    indices: Slice<'a>,
    output: Slice<'a>,
    common: Common<'a>,
}

impl<'a> Gather<'a> {
    pub(crate) fn new(
        context: &'a Context,
        value_words: u32,
        [values, indices, output]: [Slice<'a>; 3],
    ) -> Self {
        Self { context, value_words, values, indices, output, common: Common::default() }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep gather");
        let count = planner.count(self.common.count, "indices", self.indices.len())?;
        let (size, len) = (4 * u64::from(self.value_words), count.limit.into());
        let values = planner.input("values", self.values, size, self.values.len())?;
        let indices = planner.input("indices", self.indices, 4, len)?;
        let output = planner.output("output", self.output, size, len)?;
        let (values_len, value_words) = (self.values.len() as u32, self.value_words);
        planner.run(GatherJob { count, values, values_len, value_words, indices, output })?;
        Ok(planner)
    }
}
