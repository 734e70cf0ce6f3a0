//! Lays out the dispatches of an expansion; see `expand/expand.wgsl`.

use upsweep_kernels::internal::shaders::expand;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile, Range, Shape, Variant};
use upsweep_kernels::{Error, params};

use crate::engine::axes::Axes;
use crate::engine::items::Items;
use crate::engine::job::{ScanJob, ScanParams};
use crate::engine::operator::Operator;
use crate::engine::part::Span;
use crate::engine::store::Prefixes;
use crate::reduce::lines::LinesJob;
use crate::reduce::result::LineResults;

/// The shape of a tile of owners.
const OWNERS: Shape = Shape { threads: 256, items: 4 };
/// The most outputs that one workgroup writes.
const CHUNK: u32 = 8192;

params! {
    /// The outputs of an expansion.
    pub struct ExpandParams {
        /// Receives each output's owner.
        owners: Range,
        /// Receives each output's rank among its owner's outputs. It may be none.
        ranks: Range,
        /// The number of outputs that `owners` and `ranks` can hold.
        capacity: u32,
    }
}

/// An expansion, on ranges that the planner has already checked.
pub struct ExpandJob {
    /// The number of owners.
    pub count: Counted,
    /// Each owner's number of outputs.
    pub counts: Range,
    /// Where the outputs go.
    pub outputs: ExpandParams,
    /// Receives the sum of the counts.
    pub total: Range,
    /// The number to which the total is clamped.
    pub total_limit: u32,
}

/// Returns the job that sums `counts`. The sums saturate instead of wrapping, so that the first outputs stay right.
pub(crate) fn summing(count: Counted, counts: Range) -> ScanJob<'static> {
    ScanJob::new(count, counts, Items::new(Operator::SaturatingSum, None))
}

pub(crate) fn variant(profile: &Profile) -> Variant {
    // This kernel is safe without wgpu's runtime checks, whatever the counts are. It uses no subgroups.
    //
    // - Loops. The binary searches run over the tiles, whose number Rust gives, and over one tile of owners. The loop
    //   over the outputs covers a share of at most `UPS_CHUNK`. The others have constant bounds.
    // - Divisors. All are nonzero constants.
    // - Indices. A search returns an index within the range that it searched, and the partials have an entry for each
    //   tile and one more. The owners are cut to the count, and every share of outputs to `capacity`. The planner has
    //   checked both against the bindings.
    let variant = Variant::new(expand::EXPAND, "ups_expand")
        .shape(OWNERS)
        .constant("UPS_CHUNK", CHUNK)
        .unchecked(profile);
    summing(Counted::default(), Range::NONE).describe(variant, profile).params::<ExpandParams>()
}

impl Job for ExpandJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { count, counts, outputs, total, total_limit } = self;
        let job = summing(count, counts);

        // 1. Sum the counts of each tile. After the scan, one more tile that is empty tells where the last one ends.
        let tiles = count.limit.div_ceil(OWNERS.tile()).max(1);
        let firsts = job.partials(planner, tiles + 1);
        let sums = LineResults::values(firsts);
        let axes = Axes { outer: tiles + 1, length: OWNERS.tile(), inner: 1 };
        planner.run(LinesJob { job: ScanJob { store: Some(&sums), ..job.clone() }, axes })?;

        // 2. Scan the sums in place, which gives the first output of each tile and the total.
        planner.run(ScanJob {
            store: Some(&Prefixes::exclusive(firsts)),
            in_place: true,
            is_short: true,
            total,
            total_limit,
            ..summing(Counted::fixed(tiles + 1), firsts.range)
        })?;

        // 3. Write the outputs, with a workgroup for each tile and one for each chunk of outputs after the first.
        let params = ScanParams { partials: firsts.range, chunks: tiles, ..Default::default() };
        let owners = Span::whole(count.limit);
        let arguments = job.arguments(owners, owners, params).with(&outputs);
        planner.dispatch(variant(planner.profile()), tiles + outputs.capacity / CHUNK, arguments)
    }
}
