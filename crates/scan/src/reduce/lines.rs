//! Lays out a reduction along an axis; see `reduce/lines.wgsl`, which explains teams and bands.

use upsweep_kernels::internal::shaders::reduce;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile, Variant};
use upsweep_kernels::{Error, params};

use super::result::LineResults;
use crate::engine::axes::{Axes, Chunks};
use crate::engine::job::ScanJob;
use crate::tuning::ScanTuning;

/// The most columns in a band. Loads are fully coalesced when this many neighbouring threads read neighbouring
/// elements.
const WIDEST_BAND: u32 = 32;
/// A team is not enlarged for coalescing if that leaves a thread fewer rows than this. It is also the most rows that a
/// thread takes if its loads cannot be coalesced.
const FEW_STEPS: u32 = 8;
/// This many threads fill a large GPU.
const ENOUGH_THREADS: u64 = 1 << 18;
/// Once the GPU is full, a thread may take this many times the usual number of rows, which can save a dispatch.
const LONG_WALK: u32 = 4;

params! {
    /// How the threads of a workgroup share out columns and rows.
    struct Teams {
        /// The number of columns in a band.
        width: u32,
        /// The number of threads that share a column, which is a power of two.
        team: u32,
        /// The most rows that one thread takes.
        steps: u32,
        bands_per_row: u32,
        bands_per_workgroup: u32,
    }
}

/// A reduction of each line along the middle axis of a tensor. The job's store must be [`LineResults`].
pub(crate) struct LinesJob<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) axes: Axes,
}

pub(crate) fn variant(job: &ScanJob<'_>, profile: &Profile) -> Variant {
    let variant = Variant::new(reduce::LINES, "ups_reduce_lines")
        .shape(job.fold_shape(profile))
        .specialize("UPS_COMMUTES", job.items.commute());
    job.describe(variant, profile).params::<Teams>()
}

impl Job for LinesJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (teams, Self { job, axes }) = (self.teams(planner.profile()), self);
        let chunk = axes.chunk(planner, &job, teams.team * teams.steps);
        let teams = Teams { steps: chunk.div_ceil(teams.team), ..teams };
        let chunks = axes.chunks_per_axis(chunk);
        if chunks == 1 {
            return Self { job, axes }.dispatch(planner, teams, chunk);
        }
        // Reduce each chunk to a row of partial totals, and then reduce that shorter tensor in the same way.
        let len = axes.outer * chunks * axes.inner;
        let partials = LineResults::values(job.partials(planner, len));
        let below = ScanJob { store: Some(&partials), items: job.items.without_initial(), ..job };
        LinesJob { job: below, axes }.dispatch(planner, teams, chunk)?;
        let above = ScanJob::new(Counted::fixed(len), partials.output.range, job.items);
        let job = ScanJob { store: job.store, ..above };
        planner.run(LinesJob { job, axes: Axes { length: chunks, ..axes } })
    }
}

impl LinesJob<'_> {
    /// Chooses the bands and the teams. `steps` is the most rows that a thread should take, before the chunk is known.
    fn teams(&self, profile: &Profile) -> Teams {
        let Axes { outer, length, inner } = self.axes;
        let threads = self.job.fold_shape(profile).threads;
        let bands_per_row = inner.div_ceil(WIDEST_BAND);
        let width = inner.div_ceil(bands_per_row);
        let is_coalesced = self.job.items.commute() || width >= FEW_STEPS;
        let steps =
            if is_coalesced { profile.tuning::<ScanTuning>().line_steps } else { FEW_STEPS };
        // With narrow bands, it takes a team of this size for neighbouring threads to cover a whole cache line.
        let coalescing = WIDEST_BAND.div_ceil(width).min(length.div_ceil(FEW_STEPS));
        let team = length.div_ceil(steps).max(coalescing).min(threads).next_power_of_two();
        let team = team.min(1 << (threads / width).ilog2());
        let is_full = u64::from(outer) * u64::from(inner) * u64::from(team) >= ENOUGH_THREADS;
        let steps = if is_full && is_coalesced { LONG_WALK * steps } else { steps };
        Teams { width, team, steps, bands_per_row, bands_per_workgroup: threads / width / team }
    }

    /// Runs the kernel on every chunk of `chunk` rows.
    fn dispatch(&self, planner: &mut Planner<'_>, teams: Teams, chunk: u32) -> Result<(), Error> {
        let Self { job, axes } = self;
        for Chunks { elements, columns, params } in axes.windows(planner, job, chunk)? {
            let bands = u64::from(params.chunks) * u64::from(teams.bands_per_row);
            let arguments = job.arguments(elements, columns, params).with(&teams);
            let groups = workgroups(bands, teams.bands_per_workgroup)?;
            planner.dispatch(variant(job, planner.profile()), groups, arguments)?;
        }
        Ok(())
    }
}
