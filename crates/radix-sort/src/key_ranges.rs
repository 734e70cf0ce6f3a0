//! A table of where each key's run lies.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Range};
use upsweep_kernels::{Context, Count, Error, Slice, plan_methods};

use crate::job::{Job, Route};
use crate::kernel::{Kernel, SortParams, THREADS};
use crate::key::Order;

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
    count: Option<Count<'a>>,
    scratch: Option<Slice<'a>>,
}

impl<'a> KeyRanges<'a> {
    pub(crate) fn new(
        context: &'a Context,
        order: Order,
        keys: Slice<'a>,
        ranges: Slice<'a>,
    ) -> Self {
        Self { context, order, keys, ranges, count: None, scratch: None }
    }

    /// Takes the number in these bits as the key, such as the tile above a depth.
    pub fn bits(self, bits: std::ops::Range<u32>) -> Self {
        Self { order: Order { bits, ..self.order }, ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        if self.order.signed {
            let reason = "they index the table: use a sorter of `u32` or `u64`".into();
            return Err(Error::InvalidArgument { argument: "keys", reason });
        }
        let mut planner = Planner::new(context, "upsweep key ranges");
        let (kernel, bound) = (Kernel::keys(self.order.words, false), self.ranges.len());
        let count = planner.count(self.count, self.keys.len())?;
        let source = planner.input(
            "keys",
            self.keys,
            4 * u64::from(kernel.key_words),
            count.limit.into(),
        )?;
        let target = planner.output("ranges", self.ranges, 8, bound)?;
        let job = Job {
            kernel,
            count,
            keys: Route { source, ..Route::NONE },
            values: Route { target, ..Route::NONE },
            offsets: Range::NONE,
            params: SortParams { segments: bound as u32, ..self.order.params()? },
        };
        job.dispatch(&mut planner, kernel.key_ranges(), workgroups(bound + 1, THREADS)?, &[])?;
        Ok(planner)
    }
}
