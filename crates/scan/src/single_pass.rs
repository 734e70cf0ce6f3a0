//! Lays out a scan that reads its input once; see `scan/single_pass.wgsl`.

use upsweep_kernels::Error;
use upsweep_kernels::internal::{Job, Planner, Range};

use crate::items::Item;
use crate::kernel::{Entry, ScanJob, ScanParams, TREE_FAN, TREE_LEVELS};
use crate::stage::Window;

/// At most one in so many of the places in a stretch's tiles is empty.
const PLACES_PER_GAP: u64 = 8;

pub(crate) struct SinglePass<'a> {
    job: ScanJob<'a>,
    /// See `scan/stretches.wgsl`.
    stretch: u32,
    tiles: u32,
}

impl<'a> SinglePass<'a> {
    /// None if the job needs two. So does one of unsegmented items whose rows are too short to fill their tiles.
    pub(crate) fn of(job: &ScanJob<'a>, planner: &Planner<'_>) -> Option<Self> {
        let profile = planner.profile();
        let (len, tile) = (job.count.limit.max(1), job.shape(profile).tile());
        let stretch = match (job.row_length, job.items.kind) {
            (None, _) => len,
            (Some(row), Item::Segmented) => stretch_of_rows(row, tile),
            (Some(row), _) if u64::from(row) >= PLACES_PER_GAP * u64::from(tile) => row,
            _ => return None,
        };
        let tiles = len / stretch * stretch.div_ceil(tile) + (len % stretch).div_ceil(tile);
        let is_possible = job.store.is_some()
            && job.allows_single_pass(profile)
            && tiles <= profile.max_workgroups().min(TREE_FAN.pow(TREE_LEVELS) - 1)
            && job.fits(planner);
        is_possible.then(|| Self { job: job.clone(), stretch, tiles })
    }
}

/// The elements in as few tiles of whole rows as are nearly full.
fn stretch_of_rows(row: u32, tile: u32) -> u32 {
    let row = u64::from(row);
    let mut rooms = (row.div_ceil(tile.into())..).map(|tiles| tiles * u64::from(tile));
    let room =
        rooms.find(|room| room % row <= room / PLACES_PER_GAP).expect("the gap is under a row");
    (room / row * row) as u32
}

impl Job for SinglePass<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { job, stretch, tiles } = self;
        let nodes: u32 = (0..TREE_LEVELS).map(|level| tiles / TREE_FAN.pow(level)).sum();
        let nodes = planner.private(u64::from(1 + nodes) * u64::from(job.node_words()));
        let deferred = if job.in_place { planner.scratch(tiles.into()) } else { Range::NONE };
        let all = Window::whole(job.count.limit);
        (0..=job.in_place.into()).try_for_each(|is_second| {
            let params = ScanParams { nodes, deferred, stretch, is_second, ..Default::default() };
            let variant = job.variant(Entry::SinglePass, planner.profile());
            planner.dispatch(variant, tiles, job.arguments(all, all, params))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_is_the_fewest_tiles_that_whole_rows_nearly_fill() {
        let stretches = [1, 30, 100, 51, 101, 950].map(|row| stretch_of_rows(row, 100));
        assert_eq!(stretches, [100, 90, 100, 357, 707, 950]);
    }
}
