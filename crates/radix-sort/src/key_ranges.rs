//! A table of where each key's run lies.

use upsweep_kernels::internal::shaders::radix_sort;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Common, Counted, Job, Planner, Range, Variant};
use upsweep_kernels::{Context, Error, Slice, params, plan_methods};

use crate::kernel::{THREADS, with_keys};
use crate::key::{KeyParams, Order};

params! {
    struct TableParams {
        count: Counted,
        ranges: Range,
        /// The keys that the table has.
        bound: u32,
    }
}

pub(crate) fn variant(key_words: u32) -> Variant {
    with_keys(radix_sort::KEY_RANGES, "ups_key_ranges", key_words)
        .params::<TableParams>()
        .constant("UPS_THREADS", THREADS)
        .specialize("UPS_KEY_STRIDE", key_words)
}

/// A table of the ranges of unsigned `keys`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct KeyRangesJob {
    pub order: Order,
    pub count: Counted,
    pub keys: Range,
    pub ranges: Range,
}

impl Job for KeyRangesJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (count, ranges, bound) = (self.count, self.ranges, self.ranges.size() / 8);
        let arguments =
            Arguments::from(&KeyParams { source_keys: self.keys, ..self.order.params()? })
                .with(&TableParams { count, ranges, bound: bound as u32 });
        planner.dispatch(
            variant(self.order.format.words()),
            workgroups(bound + 1, THREADS)?,
            arguments,
        )
    }
}

/// A table of key ranges being described; see [`Sorter::key_ranges`](crate::Sorter::key_ranges).
///
/// The table's length is the bound: every entry is written, a missing key gets an empty range at
/// the place where it would be, and higher keys are ignored. The count applies to the keys. It is
/// deterministic and needs no scratch. Each array must fit one binding.
///
/// ```
/// # use upsweep_radix_sort::{Slice, Sorter};
/// # let gpu = upsweep_testkit::tuned();
/// let (cells, table) = (gpu.buffer(&[0u32, 0, 2, 7]), gpu.buffer(&[[0u32; 2]; 3]));
/// let sorter = Sorter::<u32>::new(&gpu.device)?;
/// gpu.run(&sorter.key_ranges(Slice::new(&cells, 4), Slice::new(&table, 3)).plan()?);
/// assert_eq!(gpu.read::<[u32; 2]>(&table), [[0, 2], [2, 2], [2, 3]]);
/// # Ok::<(), upsweep_radix_sort::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyRanges<'a> {
    context: &'a Context,
    order: Order,
    keys: Slice<'a>,
    ranges: Slice<'a>,
    common: Common<'a>,
}

impl<'a> KeyRanges<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        keys: Slice<'a>,
        ranges: Slice<'a>,
    ) -> Self {
        Self { context, order, keys, ranges, common: Common::default() }
    }

    /// Takes the number in these bits as the key, such as the tile above a depth.
    pub fn bits(self, bits: std::ops::Range<u32>) -> Self {
        Self { order: self.order.bits(bits), ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        if self.order.format.has_sign() || self.order.format.bits < 32 {
            let reason = "they index the table: use a sorter of `u32` or `u64`".into();
            return Err(Error::InvalidArgument { argument: "keys", reason });
        }
        let mut planner = Planner::new(context, "upsweep key ranges");
        let count = planner.count(self.common.count, "keys", self.keys.len())?;
        let size = 4 * u64::from(self.order.format.words());
        let keys = planner.input("keys", self.keys, size, count.limit.into())?;
        let ranges = planner.output("ranges", self.ranges, 8, self.ranges.len())?;
        planner.run(KeyRangesJob { order: self.order.clone(), count, keys, ranges })?;
        Ok(planner)
    }
}
