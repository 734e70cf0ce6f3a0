//! Finds where each key's run lies in an array of sorted keys.

use upsweep_kernels::internal::shaders::radix_sort;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Common, Counted, Job, Planner, Range, Shape, Variant};
use upsweep_kernels::{Context, Error, Slice, params, plan_methods};

use crate::elements::variant_with_keys;
use crate::key::{KeyParams, Order};

/// The fewest entries for which a thread takes several. A shorter table would leave a large GPU too few threads.
const INTERLEAVES_FROM: u64 = 1 << 21;

fn shape(table_len: u64) -> Shape {
    Shape { threads: 256, items: if table_len >= INTERLEAVES_FROM { 4 } else { 1 } }
}

params! {
    struct TableParams {
        count: Counted,
        ranges: Range,
        /// The number of entries in `ranges`.
        table_len: u32,
    }
}

pub(crate) fn variant(key_words: u32, table_len: u64) -> Variant {
    variant_with_keys(radix_sort::KEY_RANGES, "ups_key_ranges", key_words)
        .params::<KeyParams>()
        .params::<TableParams>()
        .shape(shape(table_len))
}

/// Writes the table of key ranges, on checked ranges.
#[derive(Clone, Debug)]
pub struct KeyRangesJob {
    /// The keys' type, which is unsigned, and the bits that count.
    pub order: Order,
    /// The number of live keys.
    pub count: Counted,
    /// The keys, in ascending order.
    pub keys: Range,
    /// The table, with a start and an end for each key.
    pub ranges: Range,
}

impl Job for KeyRangesJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (count, ranges, table_len) = (self.count, self.ranges, self.ranges.size() / 8);
        let arguments =
            Arguments::from(&KeyParams { source_keys: self.keys, ..self.order.params()? })
                .with(&TableParams { count, ranges, table_len: table_len as u32 });
        // A warm-up does not vary the table, and has to cover a later plan with a shorter one.
        if table_len >= INTERLEAVES_FROM {
            planner.prepare(vec![variant(self.order.format.words(), 1)]);
        }
        planner.dispatch(
            variant(self.order.format.words(), table_len),
            workgroups(table_len + 1, shape(table_len).tile())?,
            arguments,
        )
    }
}

/// The builder of a table of key ranges, which [`Sorter::key_ranges`](crate::Sorter::key_ranges) makes.
///
/// Every entry of the table is written. A key that does not occur gets an empty range at the place where it would be,
/// and keys too high for the table are ignored. The operation is deterministic and needs no scratch. Each array must
/// fit one storage binding.
///
/// ```
/// use upsweep_radix_sort::{Error, Gpu, Sorter};
///
/// let gpu = Gpu::open_blocking()?;
/// let (cells, table) = (gpu.upload(&[0u32, 0, 2, 7])?, gpu.zeros::<[u32; 2]>(3)?);
/// gpu.run(&Sorter::<u32>::new(&gpu)?.key_ranges(&cells, &table).plan()?);
/// assert_eq!(gpu.read_blocking(&table)?, [[0, 2], [2, 2], [2, 3]]);
/// # Ok::<(), Error>(())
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

upsweep_kernels::operation!(['a] KeyRanges<'a>);

impl<'a> KeyRanges<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        keys: Slice<'a>,
        ranges: Slice<'a>,
    ) -> Self {
        Self { context, order, keys, ranges, common: Common::default() }
    }

    /// Takes only this range of bits as the key, such as a screen tile's number that lies above a depth.
    pub fn bits(self, bits: std::ops::Range<u32>) -> Self {
        Self { order: self.order.bits(bits), ..self }
    }

    plan_methods!(
        /// The count applies to the keys. The whole table is written, whatever the count is.
        'a,
        context
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        if self.order.format.has_sign() || self.order.format.bits < 32 {
            let reason = "the keys index the table: use a sorter of `u32` or `u64`".into();
            return Err(Error::InvalidArgument { argument: "keys", reason });
        }
        let mut planner = Planner::new(context, "upsweep key ranges");
        let count = planner.count(self.common.count, "keys", &[self.keys])?;
        let size = 4 * u64::from(self.order.format.words());
        let keys = planner.input("keys", self.keys, size, count.limit.into())?;
        let ranges = planner.output("ranges", self.ranges, 8, self.ranges.len())?;
        planner.run(KeyRangesJob { order: self.order.clone(), count, keys, ranges })?;
        Ok(planner)
    }
}
