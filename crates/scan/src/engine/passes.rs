//! Turns a [`ScanJob`] into dispatches. There are three cases:
//!
//! 1. An input of one tile takes one dispatch of one workgroup.
//! 2. A job that [`SinglePass`] accepts takes one dispatch, or two if it is in place; see `scan/single_pass.wgsl`.
//! 3. Any other job takes two passes; see `scan/two_pass.wgsl`. The first writes each tile's total, a smaller job scans
//!    those totals, and the second scans each tile from its seed. A reduction stops after the smaller job.
//!
//! With a count on the GPU, a dispatch normally has a workgroup for every tile of the capacity. Where the idle ones
//! could cost much, one more kernel counts the live tiles, and the dispatches are indirect.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Range, Vendor};

use super::items::Item;
use super::job::{ScanJob, ScanParams, Tile};
use super::kernel::{Entry, TREE_FAN, TREE_LEVELS};
use super::part::{KernelPart, Span};
use super::store::Prefixes;
use crate::dispatcher::live_grid;
use crate::tuning::ScanTuning;

impl Job for ScanJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let profile = planner.profile();
        // An empty input still takes a tile, which writes the total.
        let tile = self.shape(profile).tile();
        let tiles = workgroups(self.count.limit.into(), tile)?.max(1);
        let second_pass = ScanParams { is_second: 1, ..Default::default() };
        if tiles == 1 && !self.store.is_some_and(KernelPart::needs_total) {
            let entry = if self.store.is_some() { Entry::ScanTiles } else { Entry::ReduceTiles };
            return self.dispatch_tiles(planner, entry, None, second_pass);
        }
        if let Some(single_pass) = SinglePass::of(&self, planner) {
            return planner.run(single_pass);
        }
        let totals = self.partials(planner, tiles);
        // The job over the partials writes the total, so the passes over the elements must not.
        let elements = Self { total: Range::NONE, ..self.clone() };
        let first_pass = ScanParams { partials: totals.range, ..Default::default() };
        let grid = self.indirect_grid(planner, tiles, tile)?;
        elements.dispatch_tiles(planner, self.first_pass(), grid, first_pass)?;
        // An indirect pass writes the totals of the live tiles alone.
        let count = Counted { word: grid.map_or(Range::NONE, |it| it.part(0, 4)), limit: tiles };
        // The seeds get an array of their own, because a single pass in place would take a second dispatch.
        let seeds = if self.store.is_some() { self.partials(planner, tiles) } else { totals };
        let store = Prefixes::exclusive(seeds);
        let partials = self.over_partials(&store, tiles);
        planner.run(ScanJob { count, input: totals, in_place: false, ..partials })?;
        if self.store.is_none() {
            return Ok(());
        }
        let second_pass = ScanParams { partials: seeds.range, ..second_pass };
        elements.dispatch_tiles(planner, Entry::ScanTiles, grid, second_pass)
    }
}

impl ScanJob<'_> {
    /// Returns the job that scans `len` partial totals in place, which turns them into seeds. For a reduction, the job
    /// only combines them.
    pub(crate) fn over_partials<'b>(&self, seeds: &'b Prefixes, len: u32) -> ScanJob<'b> {
        ScanJob {
            store: self.store.and(Some(seeds)),
            in_place: self.store.is_some(),
            is_short: self.store.is_some(),
            reverse: self.reverse,
            total: self.total,
            total_limit: self.total_limit,
            ..ScanJob::new(Counted::fixed(len), seeds.output.range, self.items.clone())
        }
    }

    /// Returns the arguments of an indirect dispatch with a workgroup for every `per_tile` live elements, up to
    /// `tiles`. Returns `None` if the job's dispatches should be direct.
    fn indirect_grid(
        &self,
        planner: &mut Planner<'_>,
        tiles: u32,
        per_tile: u32,
    ) -> Result<Option<Range>, Error> {
        let profile = planner.profile();
        // SwiftShader runs a workgroup's code even after it has returned, so an idle tile costs as much as a live one.
        let from = match profile.vendor {
            Some(Vendor::SwiftShader) => 2,
            _ => profile.tuning::<ScanTuning>().indirect_from,
        };
        let pays = self.count.is_on_gpu() && (from..=profile.max_workgroups()).contains(&tiles);
        let limit = self.count.limit.min(tiles.saturating_mul(per_tile));
        (pays && self.fits(planner))
            .then(|| live_grid(planner, Counted { limit, ..self.count }, per_tile))
            .transpose()
    }

    /// Runs `entry` on every tile, or on those of an indirect `grid`. An input that is larger than a binding takes one
    /// dispatch for each window.
    fn dispatch_tiles(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        grid: Option<Range>,
        params: ScanParams,
    ) -> Result<(), Error> {
        let (len, tile) = (self.count.limit.into(), self.shape(planner.profile()).tile());
        let windows = match len == 0 || self.tile != Tile::Items || self.fits(planner) {
            true => vec![(0, len)],
            // The margin leaves room for one more flag or key on each side of the window.
            false => {
                planner.windows(len, tile, self.element_size(), 2 * self.flags.element_size())?
            }
        };
        for (first, len) in windows {
            let chunks = workgroups(len, tile)?.max(1);
            let tiles = Span { first: first / u64::from(tile), len: chunks.into() };
            let partials = tiles.of(params.partials, self.items.words());
            let (span, params) = (Span { first, len }, ScanParams { partials, chunks, ..params });
            let arguments = self.for_entry(entry).arguments(span, span, params);
            let variant = self.variant(entry, planner.profile());
            match grid {
                Some(grid) => planner.dispatch_indirect(variant, grid, arguments)?,
                None => planner.dispatch(variant, chunks, arguments)?,
            }
        }
        Ok(())
    }
}

/// A row group may leave at most one in this many of its tiles' places empty.
const PLACES_PER_GAP: u64 = 8;

/// A job that can run in a single pass.
pub(crate) struct SinglePass<'a> {
    job: ScanJob<'a>,
    /// The number of elements in a row group, which is the whole input if there are no rows.
    row_group_len: u32,
    tiles: u32,
}

impl<'a> SinglePass<'a> {
    /// Returns `None` if the job needs two passes.
    ///
    /// A job with rows but without segmented items can run only if each row is a row group of its own. So it also gets
    /// `None` if its rows are too short to nearly fill their tiles, and the caller then tries again with segments.
    pub(crate) fn of(job: &ScanJob<'a>, planner: &Planner<'_>) -> Option<Self> {
        let profile = planner.profile();
        let (len, tile) = (job.count.limit.max(1), job.shape(profile).tile());
        let row_group_len = match (job.row_length, job.items.kind) {
            (None, _) => len,
            (Some(row), Item::Segmented) => row_group_len(row, tile),
            (Some(row), _) if u64::from(row) >= PLACES_PER_GAP * u64::from(tile) => row,
            _ => return None,
        };
        let (whole_groups, rest) = (len / row_group_len, len % row_group_len);
        let tiles = whole_groups * row_group_len.div_ceil(tile) + rest.div_ceil(tile);
        let is_possible = job.store.is_some()
            && job.allows_single_pass(profile)
            && tiles <= profile.max_workgroups().min(TREE_FAN.pow(TREE_LEVELS) - 1)
            && job.fits(planner);
        is_possible.then(|| Self { job: job.clone(), row_group_len, tiles })
    }
}

/// Returns the number of elements in a row group: the whole rows that fit the fewest tiles which they nearly fill.
fn row_group_len(row: u32, tile: u32) -> u32 {
    let row = u64::from(row);
    let mut sizes = (row.div_ceil(tile.into())..).map(|tiles| tiles * u64::from(tile));
    let places = sizes
        .find(|places| places % row <= places / PLACES_PER_GAP)
        .expect("the gap is always under a row, so enough tiles make it small");
    (places / row * row) as u32
}

impl Job for SinglePass<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { job, row_group_len, tiles } = self;
        // The tree keeps state from run to run, so it cannot lie in scratch. The tile counter takes one node's place.
        let nodes: u32 = (0..TREE_LEVELS).map(|level| tiles / TREE_FAN.pow(level)).sum();
        let nodes = planner.private(u64::from(1 + nodes) * u64::from(job.node_words()));
        let deferred = if job.in_place { planner.scratch(tiles.into()) } else { Range::NONE };
        let all = Span::whole(job.count.limit);
        // The tiles of a row group are partly empty, so the grid assumes that each has only the average length.
        let per_tile = row_group_len / row_group_len.div_ceil(job.shape(planner.profile()).tile());
        let grid = job.indirect_grid(planner, tiles, per_tile)?;
        if grid.is_some() {
            // In a direct dispatch, the idle workgroups would erase their stale nodes.
            planner.fill(nodes, [0; 2])?;
        }
        // In place, a second dispatch finishes the tiles that the first had to leave.
        (0..=job.in_place.into()).try_for_each(|is_second| {
            let params =
                ScanParams { nodes, deferred, row_group_len, is_second, ..Default::default() };
            let variant = job.variant(Entry::SinglePass, planner.profile());
            let arguments = job.arguments(all, all, params);
            match grid {
                Some(grid) => planner.dispatch_indirect(variant, grid, arguments),
                None => planner.dispatch(variant, tiles, arguments),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_group_is_the_fewest_tiles_that_whole_rows_nearly_fill() {
        let lens = [1, 30, 100, 51, 101, 950].map(|row| row_group_len(row, 100));
        assert_eq!(lens, [100, 90, 100, 357, 707, 950]);
    }
}
