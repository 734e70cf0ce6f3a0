//! Lays out a reduction along an axis; see `scan/reduce_lines.wgsl`.

use upsweep_kernels::internal::shaders::scan;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Profile, Variant};
use upsweep_kernels::{Error, params};

use crate::axes::{Axes, Chunks};
use crate::kernel::ScanJob;
use crate::outcome::Outcomes;
use crate::tuning::ScanTuning;

/// Neighbouring threads should load this many neighbouring elements.
const WIDEST_BAND: u32 = 32;
/// The rows that a thread takes at least, and at most if they are consecutive in memory.
const FEW_STEPS: u32 = 8;
/// With this many threads a large GPU is full, and a thread may take this many times the usual rows.
const ENOUGH_THREADS: u64 = 1 << 18;
const LONG_WALK: u32 = 4;

params! {
    struct Teams {
        /// The columns in a band, the threads to a column, and the rows to a thread.
        width: u32,
        team: u32,
        steps: u32,
        bands_per_row: u32,
        bands_per_workgroup: u32,
    }
}

/// A reduction of each line along the middle of these axes. The job's store is their [`Outcomes`].
pub(crate) struct Lines<'a> {
    pub(crate) job: ScanJob<'a>,
    pub(crate) axes: Axes,
}

pub(crate) fn variant(job: &ScanJob<'_>, profile: &Profile) -> Variant {
    let variant = Variant::new(scan::REDUCE_LINES, "ups_reduce_lines")
        .shape(job.fold_shape(profile))
        .specialize("UPS_COMMUTES", job.items.commute());
    job.describe(variant, profile).params::<Teams>()
}

impl Job for Lines<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (teams, Self { job, axes }) = (self.teams(planner.profile()), self);
        let chunk = axes.chunk(planner, &job, teams.team * teams.steps);
        let teams = Teams { steps: chunk.div_ceil(teams.team), ..teams };
        let chunks = axes.chunks_per_axis(chunk);
        if chunks == 1 {
            return Self { job, axes }.dispatch(planner, teams, chunk);
        }
        let len = axes.outer * chunks * axes.inner;
        let partials = Outcomes::values(job.partials(planner, len));
        let below = ScanJob { store: Some(&partials), items: job.items.without_initial(), ..job };
        Lines { job: below, axes }.dispatch(planner, teams, chunk)?;
        let above = ScanJob::new(Counted::fixed(len), partials.output.range, job.items);
        let job = ScanJob { store: job.store, ..above };
        planner.run(Lines { job, axes: Axes { length: chunks, ..axes } })
    }
}

impl Lines<'_> {
    /// With the most `steps` that a thread should take.
    fn teams(&self, profile: &Profile) -> Teams {
        let Axes { outer, length, inner } = self.axes;
        let threads = self.job.fold_shape(profile).threads;
        let bands_per_row = inner.div_ceil(WIDEST_BAND);
        let width = inner.div_ceil(bands_per_row);
        let is_coalesced = self.job.items.commute() || width >= FEW_STEPS;
        let steps =
            if is_coalesced { profile.tuning::<ScanTuning>().line_steps } else { FEW_STEPS };
        let coalescing = WIDEST_BAND.div_ceil(width).min(length.div_ceil(FEW_STEPS));
        let team = length.div_ceil(steps).max(coalescing).min(threads).next_power_of_two();
        let team = team.min(1 << (threads / width).ilog2());
        let is_full = u64::from(outer) * u64::from(inner) * u64::from(team) >= ENOUGH_THREADS;
        let steps = if is_full && is_coalesced { LONG_WALK * steps } else { steps };
        Teams { width, team, steps, bands_per_row, bands_per_workgroup: threads / width / team }
    }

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
