//! Lays out a scan or a reduction over tiles.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Planner, Profile, Range};

use crate::kernel::{Entry, Kernel, ScanParams};
use crate::operator::Operator;

/// The shape of the tree in `scan/tree.wgsl`.
const TREE_FAN: u32 = 32;
const TREE_LEVELS: u32 = 4;

/// A scan with its operands checked.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub(crate) kernel: Kernel,
    pub(crate) count: Counted,
    pub(crate) input: Range,
    pub(crate) output: Range,
    /// Head flags, selection flags or run lengths.
    pub(crate) extra: Range,
    pub(crate) total: Range,
    /// The fields that are the same in every dispatch.
    pub(crate) params: ScanParams,
}

/// What one dispatch binds.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) first: u64,
    pub(crate) len: u64,
    pub(crate) partials: Range,
    /// Tiles, or chunks of rows.
    pub(crate) chunks: u32,
    pub(crate) workgroups: u32,
}

impl Kernel {
    /// A fallback reads another tile's input, which a scan in place may have overwritten. It must
    /// also give the very bits that the tile's owner gets. The built-in operators pin each float
    /// operation for that, but fast math is free to rewrite those within a caller's operator.
    pub(crate) fn allows_single_pass(&self, profile: &Profile) -> bool {
        let has_loose_floats = profile.has_fast_math()
            && matches!(&self.operator, Operator::User { source, .. } if source.has_floats);
        !self.in_place && !has_loose_floats && self.shape(profile).threads >= TREE_FAN * TREE_LEVELS
    }
}

impl Job {
    pub(crate) fn new(kernel: Kernel, count: Counted, input: Range) -> Self {
        let none = Range::NONE;
        Self {
            kernel,
            count,
            input,
            output: none,
            extra: none,
            total: none,
            params: ScanParams::default(),
        }
    }

    pub(crate) fn set_initial(&mut self, bytes: Option<&[u8]>) {
        self.params.has_initial = bytes.is_some().into();
        let bytes = bytes.unwrap_or_default();
        bytemuck::cast_slice_mut(&mut self.params.initial)[..bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn scan(&self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let tiles = self.tiles(planner)?;
        if tiles == 1 {
            return self.dispatch_tiles(planner, Entry::ScanTiles, Range::NONE);
        }
        let profile = planner.profile();
        let is_one_dispatch = tiles <= profile.max_workgroups().min(TREE_FAN.pow(TREE_LEVELS) - 1);
        if self.kernel.allows_single_pass(profile) && is_one_dispatch && self.fits(planner) {
            let nodes: u32 = (0..TREE_LEVELS).map(|level| tiles / TREE_FAN.pow(level)).sum();
            let tree = planner.private(u64::from(1 + nodes) * u64::from(self.kernel.node_words()));
            return self.dispatch_tiles(planner, Entry::SinglePass, tree);
        }
        let above = self.reduce_into_partials(planner, tiles)?;
        above.scan(planner)?;
        Self { total: Range::NONE, ..self.clone() }.dispatch_tiles(
            planner,
            Entry::ScanTiles,
            above.input,
        )
    }

    pub(crate) fn reduce(&self, planner: &mut Planner<'_>) -> Result<(), Error> {
        match self.tiles(planner)? {
            1 => self.dispatch_tiles(planner, Entry::ReduceTiles, Range::NONE),
            tiles => self.reduce_into_partials(planner, tiles)?.reduce(planner),
        }
    }

    /// An empty input still takes a tile, which writes the total.
    fn tiles(&self, planner: &Planner<'_>) -> Result<u32, Error> {
        Ok(workgroups(self.count.limit.into(), self.kernel.shape(planner.profile()).tile())?.max(1))
    }

    pub(crate) fn fits(&self, planner: &Planner<'_>) -> bool {
        [self.input, self.output, self.extra].iter().all(|&range| planner.fits(range))
    }

    /// Reduces each tile, and returns the job over the totals.
    fn reduce_into_partials(&self, planner: &mut Planner<'_>, tiles: u32) -> Result<Self, Error> {
        let above = self.over_partials(planner, tiles);
        Self { total: Range::NONE, ..self.clone() }.dispatch_tiles(
            planner,
            Entry::ReduceTiles,
            above.input,
        )?;
        Ok(above)
    }

    /// The job that scans `len` new partial totals in place.
    pub(crate) fn over_partials(&self, planner: &mut Planner<'_>, len: u32) -> Self {
        let partials = planner.scratch(u64::from(len) * u64::from(self.kernel.item_words()));
        let job = Self::new(self.kernel.of_partials(), Counted::fixed(len), partials);
        Self { output: partials, total: self.total, params: self.params, ..job }
    }

    /// Runs `entry` on every tile, one binding's worth at a time.
    fn dispatch_tiles(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        partials: Range,
    ) -> Result<(), Error> {
        let len = self.count.limit.into();
        if self.fits(planner) || self.kernel.compacts() {
            let workgroups = self.tiles(planner)?;
            let part = Part { first: 0, len, partials, chunks: workgroups, workgroups };
            return self.dispatch(planner, entry, part);
        }
        let tile = self.kernel.shape(planner.profile()).tile();
        let item_size = 4 * u64::from(self.kernel.item_words());
        // The margin is the head flag after the last element.
        for (first, len) in
            planner.windows(len, tile, 4 * u64::from(self.kernel.stored_words()), 4)?
        {
            let workgroups = workgroups(len, tile)?;
            let partials = partials
                .part(first / u64::from(tile) * item_size, u64::from(workgroups) * item_size);
            self.dispatch(
                planner,
                entry,
                Part { first, len, partials, chunks: workgroups, workgroups },
            )?;
        }
        Ok(())
    }

    pub(crate) fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        entry: Entry,
        part: Part,
    ) -> Result<(), Error> {
        let size = 4 * u64::from(self.kernel.stored_words());
        let mut input = self.input.part(part.first * size, part.len * size);
        let (mut output, mut extra) = (self.output, self.extra);
        if !self.kernel.compacts() {
            output = output.part(part.first * size, part.len * size);
            extra = extra.part(4 * part.first, 4 * (part.len + 1));
        }
        match entry {
            Entry::ReduceTiles | Entry::ReduceColumns => output = Range::NONE,
            _ if self.kernel.in_place => input = Range::NONE,
            _ => {}
        }
        let params = ScanParams {
            count_at: self.count.word.at_or_none(),
            count_limit: self.count.limit,
            first: part.first as u32,
            input_at: input.at(),
            output_at: output.at(),
            extra_at: extra.at(),
            partials_at: part.partials.at_or_none(),
            chunks: part.chunks,
            total_at: self.total.at(),
            total_words: self.total.size() as u32 / 4,
            ..self.params
        };
        let bindings = [
            ("ups_count_word", self.count.word),
            ("ups_input", input),
            ("ups_output", output),
            ("ups_extra", extra),
            ("ups_total", self.total),
            (if entry == Entry::SinglePass { "ups_tree" } else { "ups_partials" }, part.partials),
        ];
        planner.dispatch(
            self.kernel.variant(entry, planner.profile()),
            part.workgroups,
            &params,
            &bindings,
        )
    }
}
