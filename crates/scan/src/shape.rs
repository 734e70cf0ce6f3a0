//! The threads of each kernel, and the elements that each of them takes at once.

use upsweep_kernels::Path;
use upsweep_kernels::internal::{Profile, Shape};

use crate::items::Item;
use crate::kernel::{ScanJob, Tile};
use crate::tuning::ScanTuning;

pub(crate) const COLUMNS: Shape = Shape { threads: 256, items: 4 };

/// For items of up to 8 `words`, it fits 16 KiB with an item more for each thread.
pub(crate) fn narrow_shape(words: u32) -> Shape {
    Shape { items: (12 / words).saturating_sub(1) | 1, ..COLUMNS }
}

impl ScanJob<'_> {
    /// That of a whole tile.
    pub(crate) fn shape(&self, profile: &Profile) -> Shape {
        let ScanTuning { flag_tile, run_tile, .. } = profile.tuning();
        match self.tile {
            Tile::Items => {
                let (round, rounds) = self.rounds(profile);
                Shape { items: round.items * rounds, ..round }
            }
            Tile::Flags => {
                let items = (flag_tile.items.min(32) / self.input.layout.words.div_ceil(2)).max(4);
                Shape { items: 1 << items.ilog2(), ..flag_tile }
            }
            Tile::Runs => {
                let items = (run_tile.items.min(31) / self.weight()) | 1;
                // Each thread has an item there for a report, whatever it loads.
                let reports =
                    self.within_memory(profile, Shape { items: 1, ..run_tile }, self.items.words());
                Shape { items, ..reports }
            }
        }
    }

    /// The tuned round and number of rounds, shrunk to take about as much memory with wider items.
    pub(crate) fn rounds(&self, profile: &Profile) -> (Shape, u32) {
        let ScanTuning { scan, scan_rounds, scan_wide_rounds, .. } = profile.tuning();
        let held = self.items.words() - u32::from(self.items.kind == Item::Segmented);
        let weight = self.weight().max(held);
        let round =
            self.within_memory(profile, Shape { items: (scan.items / weight) | 1, ..scan }, held);
        let most = match self.items.words() {
            _ if self.items.operator.is_slow() => 1,
            1 => scan_rounds,
            _ => scan_rounds.min(scan_wide_rounds),
        };
        (round, (scan.items * scan_rounds).div_ceil(round.items * weight).min(most))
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
        self.items.operator.words().max(mapped).max(slow)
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
