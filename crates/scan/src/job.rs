//! Lays out a scan or a reduction over tiles.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Range};

use crate::array::{Array, Layout};
use crate::kernel::{Entry, ScanJob, ScanParams, Tile};
use crate::single_pass::SinglePass;
use crate::stage::{Stage, Window};
use crate::store::Prefixes;

impl Job for ScanJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let profile = planner.profile();
        // An empty input still takes a tile, which writes the total.
        let tiles = workgroups(self.count.limit.into(), self.shape(profile).tile())?.max(1);
        let second_half = ScanParams { is_second: 1, ..Default::default() };
        if tiles == 1 && !self.store.is_some_and(Stage::needs_total) {
            let entry = if self.store.is_some() { Entry::ScanTiles } else { Entry::ReduceTiles };
            return self.dispatch_tiles(planner, entry, second_half);
        }
        if let Some(single_pass) = SinglePass::of(&self, planner) {
            return planner.run(single_pass);
        }
        let seeds = Prefixes::exclusive(self.partials(planner, tiles));
        let params = ScanParams { partials: seeds.output.range, ..Default::default() };
        let below = Self { total: Range::NONE, ..self.clone() };
        below.dispatch_tiles(planner, self.first_half(), params)?;
        planner.run(self.over_partials(&seeds, tiles))?;
        match self.store {
            Some(_) => below.dispatch_tiles(
                planner,
                Entry::ScanTiles,
                ScanParams { is_second: 1, ..params },
            ),
            None => Ok(()),
        }
    }
}

impl ScanJob<'_> {
    /// Scratch for `len` partial totals.
    pub(crate) fn partials(&self, planner: &mut Planner<'_>, len: u32) -> Array {
        let words = self.items.words();
        Layout::words(words).at(planner.scratch(u64::from(len) * u64::from(words)))
    }

    /// The job that turns the partial totals into seeds, or for a reduction combines them.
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

    /// Whether one dispatch can bind everything.
    pub(crate) fn fits(&self, planner: &Planner<'_>) -> bool {
        let (elements, stored) = (Window::whole(self.count.limit), Window::whole(Planner::MAX_LEN));
        self.arguments(elements, stored, ScanParams::default()).ranges().all(|it| planner.fits(it))
    }

    /// The most bytes that any array has for an element.
    pub(crate) fn element_size(&self) -> u64 {
        let stages = [self.load].into_iter().chain(self.store);
        stages.map(Stage::element_size).fold(self.input.layout.size(), u64::max)
    }

    /// Runs `entry` on every tile, one binding's worth at a time.
    fn dispatch_tiles(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        params: ScanParams,
    ) -> Result<(), Error> {
        let (len, tile) = (self.count.limit.into(), self.shape(planner.profile()).tile());
        let windows = match len == 0 || self.tile != Tile::Items || self.fits(planner) {
            true => vec![(0, len)],
            // The margin is the flag or the key on each side.
            false => {
                planner.windows(len, tile, self.element_size(), 2 * self.load.element_size())?
            }
        };
        for (first, len) in windows {
            let chunks = workgroups(len, tile)?.max(1);
            let tiles = Window { first: first / u64::from(tile), len: chunks.into() };
            let partials = tiles.of(params.partials, self.items.words());
            let (window, params) =
                (Window { first, len }, ScanParams { partials, chunks, ..params });
            let arguments = self.for_entry(entry).arguments(window, window, params);
            planner.dispatch(self.variant(entry, planner.profile()), chunks, arguments)?;
        }
        Ok(())
    }
}
