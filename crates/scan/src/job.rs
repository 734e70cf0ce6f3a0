//! Lays out a scan or a reduction over tiles.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Range};

use crate::kernel::{Entry, ScanJob, ScanParams, TREE_FAN, TREE_LEVELS};
use crate::stage::Window;
use crate::store::Prefixes;

impl Job for ScanJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let profile = planner.profile();
        // An empty input still takes a tile, which writes the total.
        let tiles = workgroups(self.count.limit.into(), self.shape(profile).tile())?.max(1);
        if tiles == 1 {
            let entry = if self.store.is_some() { Entry::ScanTiles } else { Entry::ReduceTiles };
            return self.dispatch_tiles(planner, entry, ScanParams::default());
        }
        if self.store.is_some()
            && self.allows_single_pass(profile)
            && tiles <= profile.max_workgroups().min(TREE_FAN.pow(TREE_LEVELS) - 1)
            && self.fits(planner)
        {
            let nodes: u32 = (0..TREE_LEVELS).map(|level| tiles / TREE_FAN.pow(level)).sum();
            let nodes = planner.private(u64::from(1 + nodes) * u64::from(self.node_words()));
            let deferred = if self.in_place { planner.scratch(tiles.into()) } else { Range::NONE };
            return (0..=self.in_place.into()).try_for_each(|is_second| {
                let params = ScanParams { nodes, deferred, is_second, ..Default::default() };
                self.dispatch_tiles(planner, Entry::SinglePass, params)
            });
        }
        let seeds = self.seeds(planner, tiles);
        let params = ScanParams { partials: seeds.output, ..Default::default() };
        let below = Self { total: Range::NONE, ..self.clone() };
        below.dispatch_tiles(planner, Entry::ReduceTiles, params)?;
        planner.run(self.over_partials(&seeds, tiles))?;
        match self.store {
            Some(_) => below.dispatch_tiles(planner, Entry::ScanTiles, params),
            None => Ok(()),
        }
    }
}

impl ScanJob<'_> {
    /// The store of `len` new partial totals.
    pub(crate) fn seeds(&self, planner: &mut Planner<'_>, len: u32) -> Prefixes {
        let words = self.items.words();
        Prefixes::exclusive(planner.scratch(u64::from(len) * u64::from(words)), words)
    }

    /// The job that turns the partial totals into seeds, or for a reduction combines them.
    pub(crate) fn over_partials<'b>(&self, seeds: &'b Prefixes, len: u32) -> ScanJob<'b> {
        ScanJob {
            store: self.store.and(Some(seeds)),
            in_place: self.store.is_some(),
            reverse: self.reverse,
            total: self.total,
            ..ScanJob::new(Counted::fixed(len), seeds.output, self.items.clone())
        }
    }

    /// Whether one dispatch can bind everything.
    pub(crate) fn fits(&self, planner: &Planner<'_>) -> bool {
        let whole = Window { first: 0, len: self.count.limit.into() };
        let arguments = self.arguments(Entry::ScanTiles, whole, ScanParams::default());
        arguments.ranges().all(|range| planner.fits(range))
    }

    /// Runs `entry` on every tile, one binding's worth at a time.
    fn dispatch_tiles(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        params: ScanParams,
    ) -> Result<(), Error> {
        let (len, tile) = (self.count.limit.into(), self.shape(planner.profile()).tile());
        let windows = match self.compacts() || self.fits(planner) {
            true => vec![(0, len)],
            // The margin is the head flag after the last element.
            false => planner.windows(len, tile, 4 * u64::from(self.words), 4)?,
        };
        for (first, len) in windows {
            let chunks = workgroups(len, tile)?.max(1);
            let tiles = Window { first: first / u64::from(tile), len: chunks.into() };
            let partials = tiles.of(params.partials, self.items.words());
            let params = ScanParams { partials, chunks, ..params };
            let arguments = self.arguments(entry, Window { first, len }, params);
            planner.dispatch(self.variant(entry, planner.profile()), chunks, arguments)?;
        }
        Ok(())
    }
}
