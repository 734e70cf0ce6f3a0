//! The threads of each kernel, and the elements that each of them takes at once.

use upsweep_kernels::Path;
use upsweep_kernels::internal::{Profile, Shape};

use crate::items::Item;
use crate::kernel::{ScanJob, Tile};
use crate::stage::Stage;
use crate::tuning::ScanTuning;

const WIDE_WORDS: u32 = 64;

impl ScanJob<'_> {
    /// That of a whole tile.
    pub(crate) fn shape(&self, profile: &Profile) -> Shape {
        let (round, rounds) = self.rounds(profile);
        Shape { items: round.items * rounds, ..round }
    }

    /// One round of a tile, and their number.
    pub(crate) fn rounds(&self, profile: &Profile) -> (Shape, u32) {
        let tuning: ScanTuning = profile.tuning();
        match self.tile {
            Tile::Items => self.rounds_of_items(profile, tuning),
            Tile::Flags => {
                let is_partition = self.store.is_some_and(Stage::needs_total);
                let tile = if is_partition { tuning.partition_tile } else { tuning.flag_tile };
                let items = (tile.items.min(32) / self.input.layout.words.div_ceil(2)).max(4);
                (Shape { items: 1 << items.ilog2(), ..tile }, 1)
            }
            Tile::Runs => {
                let reports = self.reports(profile) * (self.items.operator.words() + 1);
                let Shape { threads, .. } =
                    self.within_memory(profile, Shape { items: 1, ..tuning.run_tile }, reports);
                let items = (tuning.run_tile.items.min(31) / self.weight()) | 1;
                let is_long = self.count.limit >= tuning.run_rounds_from;
                (Shape { threads, items }, if is_long { tuning.run_rounds } else { 1 })
            }
        }
    }

    /// The tuned ones, shrunk to take about as much memory with wider items.
    fn rounds_of_items(&self, profile: &Profile, tuning: ScanTuning) -> (Shape, u32) {
        let is_segmented = self.items.kind == Item::Segmented;
        let held = self.items.words() - u32::from(is_segmented);
        let weight = self.weight().max(held);
        let (tuned, rounds, most) = match self.items.words() {
            _ if self.is_short || self.items.operator.is_slow() => (tuning.scan, 1, 1),
            1 => (tuning.scan, tuning.scan_rounds, tuning.scan_rounds),
            2 if is_segmented => {
                (tuning.segmented, tuning.segmented_rounds, tuning.segmented_rounds)
            }
            _ => (tuning.scan, tuning.scan_rounds, tuning.scan_rounds.min(tuning.scan_wide_rounds)),
        };
        let round =
            self.within_memory(profile, Shape { items: (tuned.items / weight) | 1, ..tuned }, held);
        (round, (tuned.items * rounds).div_ceil(round.items * weight).min(most))
    }

    /// Those that a reduction by key holds for each thread.
    pub(crate) fn reports(&self, profile: &Profile) -> u32 {
        (2 * profile.tuning::<ScanTuning>().run_reports / (self.items.operator.words() + 1)).max(1)
    }

    /// That of the kernels in which a thread folds many elements, some at a time.
    pub(crate) fn fold_shape(&self, profile: &Profile) -> Shape {
        let loads = profile.tuning::<ScanTuning>().fold_loads;
        let threads = if self.items.words() > 16 { 128 } else { 256 };
        Shape { threads, items: (loads / self.weight().div_ceil(2)).max(1) }
    }

    /// What an element costs in registers or in code, where a word costs 1.
    fn weight(&self) -> u32 {
        let mapped = self.element.function().map_or(0, |_| self.input.layout.words.min(16));
        let slow = if self.items.operator.is_slow() { 8 } else { 0 };
        let wide = if self.is_wide() { WIDE_WORDS } else { 0 };
        self.items.operator.words().max(mapped).max(slow).max(wide)
    }

    /// Whether a thread takes so long over an element or a key that it should have few, and never
    /// stand in for a late tile.
    pub(crate) fn is_wide(&self) -> bool {
        self.element_size() > 4 * u64::from(WIDE_WORDS)
    }

    /// `shape`, or less, so that a scan of the threads and `words` for each element fit the memory.
    fn within_memory(&self, profile: &Profile, mut shape: Shape, words: u32) -> Shape {
        let bytes = |shape: Shape| {
            let scan_items = match profile.path {
                Path::Tuned => shape.threads / profile.min_lanes,
                _ => shape.threads + shape.threads / 16,
            };
            4 * (words * shape.tile() + self.items.words() * scan_items) + 64
        };
        while bytes(shape) > profile.limits.max_compute_workgroup_storage_size {
            if shape.items > 1 {
                shape.items -= 2;
            } else {
                shape.threads /= 2;
            }
        }
        shape
    }
}
