//! Lays out a reduction by segments; see `reduce/segments.wgsl`.
//!
//! 1. A reduction along rows builds each level of a pyramid of totals from the level below.
//! 2. One last dispatch combines, for each segment, the few elements and nodes that cover it.

use upsweep_kernels::internal::shaders::reduce;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Bounds, Counted, Job, Planner, Profile, Range, Variant};
use upsweep_kernels::{Error, params};

use super::lines::LinesJob;
use super::result::LineResults;
use crate::engine::axes::Axes;
use crate::engine::job::{ScanJob, ScanParams};
use crate::engine::layout::Layout;
use crate::engine::part::Span;

/// The fewest children that a node of the pyramid has.
const LEAST_FAN: u64 = 32;
/// A node of the lowest level covers input of at least this many times its own size. That keeps the whole pyramid under
/// 5% of the input.
const SHRINKAGE: u64 = 21;
/// Each level starts at a multiple of this many nodes, which is an aligned offset on every device.
const LEVEL_ALIGNMENT: u32 = 64;

params! {
    struct Pyramid {
        /// The base-2 logarithm of the number of children that a node has.
        fan_bits: u32,
        /// The index of each level's first node, from the lowest level up.
        level_starts: [u32; 8],
    }
}

/// A reduction of each segment. The job's store must be [`LineResults`].
pub(crate) struct SegmentsJob<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) bounds: Bounds,
}

pub(crate) fn variant(job: &ScanJob<'_>, profile: &Profile) -> Variant {
    let variant = Variant::new(reduce::SEGMENTS, "ups_reduce_segments");
    let variant = variant.shape(job.fold_shape(profile));
    job.describe(variant, profile).params::<Bounds>().params::<Pyramid>()
}

impl Job for SegmentsJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { job, bounds } = self;
        planner.check_fits(job.input.range)?;
        let words = job.items.words();
        let fan = (SHRINKAGE * 4 * u64::from(words)).div_ceil(job.input.layout.size());
        let fan = fan.max(LEAST_FAN).next_power_of_two() as u32;
        // A level has only whole nodes. What is left over at its end is read from the level below.
        let lens = std::iter::successors(Some(job.count.limit / fan), |len| Some(len / fan));
        let lens: Vec<_> = lens.take_while(|&len| len > 0).collect();
        let (mut pyramid, mut nodes) = (Pyramid { fan_bits: fan.ilog2(), ..Default::default() }, 0);
        for (start, len) in pyramid.level_starts.iter_mut().zip(&lens) {
            (*start, nodes) = (nodes, nodes + len.next_multiple_of(LEVEL_ALIGNMENT));
        }
        let partials = if nodes == 0 { Range::NONE } else { job.partials(planner, nodes).range };

        // Step 1.
        let mut below = ScanJob { items: job.items.without_initial(), ..job };
        for (start, len) in pyramid.level_starts.into_iter().zip(lens) {
            let level = Span { first: start.into(), len: len.into() }.of(partials, words);
            let above = ScanJob::new(Counted::fixed(len), level, below.items.clone());
            let store = LineResults::values(Layout::words(words).at(level));
            let axes = Axes { outer: len, length: fan, inner: 1 };
            planner.run(LinesJob { job: ScanJob { store: Some(&store), ..below }, axes })?;
            below = above;
        }

        // Step 2.
        let (elements, segments) = (Span::whole(job.count.limit), Span::whole(bounds.segments));
        let arguments =
            job.arguments(elements, segments, ScanParams { partials, ..Default::default() });
        let profile = planner.profile();
        let groups = workgroups(segments.len, job.fold_shape(profile).threads)?;
        planner.dispatch(variant(&job, profile), groups, arguments.with(&bounds).with(&pyramid))
    }
}
