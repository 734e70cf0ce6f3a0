//! Lists the rows by group, with the scan and the sort.

use upsweep_kernels::Error;
use upsweep_kernels::internal::{Counted, Planner, Range};
use upsweep_radix_sort::internal::{InOut, Order, SortJob};
use upsweep_scan::Op;
use upsweep_scan::internal::{Items, Layout, Operator, Prefixes, ScanJob};

use crate::tally;

/// Writes the exclusive sums of the live `sizes` to `offsets`, and the sum of them all to `total`.
pub(crate) fn offsets_of(
    planner: &mut Planner<'_>,
    count: Counted,
    sizes: Range,
    offsets: Range,
    total: Range,
) -> Result<(), Error> {
    let store = Prefixes::exclusive(Layout::words(1).at(offsets));
    let job = ScanJob::new(count, sizes, Items::new(Operator::number::<u32>(Op::Sum), None));
    planner.run(ScanJob { store: Some(&store), total, ..job })
}

/// Writes the offset of each of the `groups` in the list of rows. Up to `ends` more offsets say where the last one
/// ends.
pub(crate) fn write_offsets(
    planner: &mut Planner<'_>,
    groups: Counted,
    sizes: Range,
    offsets: Range,
    ends: u32,
) -> Result<(), Error> {
    let total = planner.private(1);
    offsets_of(planner, groups, sizes, offsets, total)?;
    tally::end_offsets(planner, groups, offsets, total, ends)
}

/// Writes the rows to `members` in the order of their `ids`. The ids are sorted too if `are_ids_spent`, which saves
/// scratch.
pub(crate) fn list_members(
    planner: &mut Planner<'_>,
    rows: Counted,
    (ids, are_ids_spent): (Range, bool),
    members: Range,
) -> Result<(), Error> {
    // No id reaches the number of rows. The sort also skips the digits that a smaller number of groups leaves zero.
    let order = Order::of::<u32>().bits(0..rows.limit.next_power_of_two().ilog2().max(1));
    let keys = InOut { source: ids, target: if are_ids_spent { ids } else { Range::NONE } };
    let values = InOut { source: Range::NONE, target: members };
    planner.run(SortJob { values, value_words: 1, ..SortJob::new(order, rows, keys) })
}
