//! Writes the single total of a scan or of a whole reduction.

use upsweep_kernels::internal::{Counted, Planner};
use upsweep_kernels::{Error, Slice};

use super::lines::LinesJob;
use super::result::LineResults;
use crate::engine::axes::Axes;
use crate::engine::items::Items;
use crate::engine::job::ScanJob;

/// Checks the caller's `total`, if there is one, and runs `job` so that it writes there.
///
/// The engine writes a total as the words of a value. So the total of 16-bit floats, or of a log-sum-exp, goes to
/// private words first. A reduction of that one element then turns it into the caller's number, and stores a 16-bit
/// float without touching the other half of the caller's word.
pub(crate) fn run_with_total(
    planner: &mut Planner<'_>,
    job: ScanJob<'_>,
    total: Option<Slice<'_>>,
) -> Result<(), Error> {
    let operator = job.items.operator.clone();
    let layout = operator.layout();
    let Some(total) = total.filter(|_| layout.is_packed() || operator.is_log_sum()) else {
        let total = planner.result("total", total, layout.size(), 1)?;
        return planner.run(ScanJob { total, ..job });
    };
    let store = LineResults::values(layout.at(match layout.is_packed() {
        true => planner.output("total", total, layout.size(), 1)?,
        false => planner.result("total", Some(total), layout.size(), 1)?,
    }));
    let unrounded = planner.private(operator.words().into());
    planner.run(ScanJob { total: unrounded, ..job })?;
    let items = Items::new(operator, None).keeping_negative_zero();
    let job = ScanJob { store: Some(&store), ..ScanJob::new(Counted::fixed(1), unrounded, items) };
    planner.run(LinesJob { job, axes: Axes { outer: 1, length: 1, inner: 1 } })
}
