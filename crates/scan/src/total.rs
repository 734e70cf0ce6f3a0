//! The single total of a scan or of a reduction.

use upsweep_kernels::internal::{Counted, Planner};
use upsweep_kernels::{Error, Slice};

use crate::axes::Axes;
use crate::items::Items;
use crate::kernel::ScanJob;
use crate::lines::Lines;
use crate::outcome::Outcomes;

/// Runs `job` with the caller's `total`. The tiles write whole words, so a float of 16 bits takes a
/// further step, which rounds it and spares the other half of its word.
pub(crate) fn run_with_total(
    planner: &mut Planner<'_>,
    job: ScanJob<'_>,
    total: Option<Slice<'_>>,
) -> Result<(), Error> {
    let operator = job.items.operator.clone();
    let layout = operator.layout();
    let Some(total) = total.filter(|_| layout.is_packed()) else {
        let total = planner.result("total", total, layout.size(), 1)?;
        return planner.run(ScanJob { total, ..job });
    };
    let store = Outcomes::values(layout.at(planner.output("total", total, layout.size(), 1)?));
    let unrounded = planner.private(1);
    planner.run(ScanJob { total: unrounded, ..job })?;
    let items = Items::new(operator, None).keeping_negative_zero();
    let job = ScanJob { store: Some(&store), ..ScanJob::new(Counted::fixed(1), unrounded, items) };
    planner.run(Lines { job, axes: Axes { outer: 1, length: 1, inner: 1 } })
}
