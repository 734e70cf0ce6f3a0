//! Lays out what works by the caller's segments.

use upsweep_kernels::internal::shaders::scan;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Bounds, Counted, Job, Planner, Profile, Range, Variant,
};
use upsweep_kernels::{Error, params};

use crate::array::Layout;
use crate::axes::Axes;
use crate::kernel::{ScanJob, ScanParams};
use crate::lines::Lines;
use crate::load::Flags;
use crate::outcome::Outcomes;
use crate::stage::Window;

const LEAST_FAN: u64 = 32;
/// A node stands for at least this many times its own size, which keeps the pyramid under 5%.
const SHRINKAGE: u64 = 21;
/// So many items fill a whole number of any device's alignment.
const LEVEL_ALIGNMENT: u32 = 64;
const MARKING_THREADS: u32 = 256;

params! {
    struct Pyramid {
        fan_bits: u32,
        /// In nodes, from the lowest level up.
        level_starts: [u32; 8],
    }
}

/// A reduction of each segment; see `scan/reduce_segments.wgsl`. The job's store is their [`Outcomes`].
pub(crate) struct Segments<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) bounds: Bounds,
}

pub(crate) fn variant(job: &ScanJob<'_>, profile: &Profile) -> Variant {
    let variant = Variant::new(scan::REDUCE_SEGMENTS, "ups_reduce_segments");
    let variant = variant.shape(job.fold_shape(profile));
    job.describe(variant, profile).params::<Bounds>().params::<Pyramid>()
}

impl Job for Segments<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { job, bounds } = self;
        planner.check_fits(job.input.range)?;
        let words = job.items.words();
        let fan = (SHRINKAGE * 4 * u64::from(words)).div_ceil(job.input.layout.size());
        let fan = fan.max(LEAST_FAN).next_power_of_two() as u32;
        let lens = std::iter::successors(Some(job.count.limit / fan), |len| Some(len / fan));
        let lens: Vec<_> = lens.take_while(|&len| len > 0).collect();
        let (mut pyramid, mut nodes) = (Pyramid { fan_bits: fan.ilog2(), ..Default::default() }, 0);
        for (start, len) in pyramid.level_starts.iter_mut().zip(&lens) {
            (*start, nodes) = (nodes, nodes + len.next_multiple_of(LEVEL_ALIGNMENT));
        }
        let partials = if nodes == 0 { Range::NONE } else { job.partials(planner, nodes).range };

        let mut below = ScanJob { items: job.items.without_initial(), ..job };
        for (start, len) in pyramid.level_starts.into_iter().zip(lens) {
            let level = Window { first: start.into(), len: len.into() }.of(partials, words);
            let above = ScanJob::new(Counted::fixed(len), level, below.items.clone());
            let store = Outcomes::values(Layout::words(words).at(level));
            let axes = Axes { outer: len, length: fan, inner: 1 };
            planner.run(Lines { job: ScanJob { store: Some(&store), ..below }, axes })?;
            below = above;
        }

        let (elements, segments) = (Window::whole(job.count.limit), Window::whole(bounds.segments));
        let arguments =
            job.arguments(elements, segments, ScanParams { partials, ..Default::default() });
        let profile = planner.profile();
        let groups = workgroups(segments.len, job.fold_shape(profile).threads)?;
        planner.dispatch(variant(&job, profile), groups, arguments.with(&bounds).with(&pyramid))
    }
}

params! {
    struct MarkParams {
        count: Counted,
        heads: Range,
    }
}

pub(crate) fn marking_variant(clears: bool) -> Variant {
    Variant::new(scan::MARK_HEADS, "ups_mark_heads")
        .constant("UPS_THREADS", MARKING_THREADS)
        .specialize("UPS_CLEARS", clears)
        .params::<MarkParams>()
        .params::<Bounds>()
}

/// Makes a flag for each element, in scratch, that is set where one of the segments starts.
pub(crate) fn mark_heads(
    planner: &mut Planner<'_>,
    count: Counted,
    bounds: Bounds,
) -> Result<Flags, Error> {
    let words = count.limit / 32 + 1;
    let heads = planner.scratch(words.into());
    for (clears, threads) in [(true, words), (false, bounds.segments)] {
        let arguments = Arguments::from(&MarkParams { count, heads }).with(&bounds);
        let groups = workgroups(threads.into(), MARKING_THREADS)?;
        planner.dispatch(marking_variant(clears), groups, arguments)?;
    }
    Ok(Flags { flags: heads, bits: 1 })
}
