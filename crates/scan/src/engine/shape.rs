//! Chooses the shape of each kernel: its number of threads, and the items that each thread holds at once.
//!
//! The tuning tables give shapes for values of one word. Wider values get fewer items, so that a tile takes about as
//! many registers, and the result is then shrunk until it fits the device's workgroup memory.

use upsweep_kernels::Path;
use upsweep_kernels::internal::{Class, Profile, Shape};

use super::items::Item;
use super::job::{ScanJob, Tile};
use super::part::KernelPart;
use crate::tuning::ScanTuning;

/// An element or a key of more words than this is wide; see [`ScanJob::is_wide`].
const WIDE_WORDS: u32 = 64;

/// The shape of `scan/columns.wgsl`.
pub(crate) const COLUMNS: Shape = Shape { threads: 256, items: 4 };

/// Returns the shape of `scan/narrow_columns.wgsl`, for items of up to 8 `words`. Its tile, and one more item for each
/// thread, fit 16 KiB of workgroup memory.
pub(crate) fn narrow_shape(words: u32) -> Shape {
    Shape { items: (12 / words).saturating_sub(1) | 1, ..COLUMNS }
}

impl ScanJob<'_> {
    /// The shape of a whole tile.
    pub(crate) fn shape(&self, profile: &Profile) -> Shape {
        let (round, rounds) = self.rounds(profile);
        Shape { items: round.items * rounds, ..round }
    }

    /// The shape of one round of a tile, and the number of rounds.
    pub(crate) fn rounds(&self, profile: &Profile) -> (Shape, u32) {
        let tuning: ScanTuning = profile.tuning();
        match self.tile {
            Tile::Items => self.rounds_of_items(profile, tuning),
            Tile::Flags => {
                let is_partition = self.store.is_some_and(KernelPart::needs_total);
                let tile = if is_partition { tuning.partition_tile } else { tuning.flag_tile };
                let items = (tile.items.min(32) / self.input.layout.words.div_ceil(2)).max(4);
                (Shape { items: 1 << items.ilog2(), ..tile }, 1)
            }
            Tile::Runs => {
                // A staged run is a value and an index.
                let staged_words = self.staged_runs(profile) * (self.items.operator.words() + 1);
                let Shape { threads, .. } = self.within_memory(
                    profile,
                    Shape { items: 1, ..tuning.run_tile },
                    staged_words,
                );
                let items = (tuning.run_tile.items.min(31)
                    / self.weight(profile, self.is_rolled(profile)))
                    | 1;
                let is_long = self.count.limit >= tuning.run_rounds_from;
                (Shape { threads, items }, if is_long { tuning.run_rounds } else { 1 })
            }
        }
    }

    /// The rounds of a scan's tile: the tuned ones, shrunk so that wider items take about as much memory.
    fn rounds_of_items(&self, profile: &Profile, tuning: ScanTuning) -> (Shape, u32) {
        let is_segmented = self.items.kind == Item::Segmented;
        // A tile packs head flags as bits, so they do not count towards the words that it holds.
        let held = self.items.words() - u32::from(is_segmented);
        if self.is_rolled(profile) {
            return (self.within_memory(profile, tuning.rolled_scan, held), 1);
        }
        let weight = self.weight(profile, false).max(held);
        let (tuned, rounds, most) = match self.items.words() {
            _ if self.is_short || self.items.operator.is_slow(profile) => (tuning.scan, 1, 1),
            1 => (tuning.scan, tuning.scan_rounds, tuning.scan_rounds),
            2 if is_segmented => {
                (tuning.segmented, tuning.segmented_rounds, tuning.segmented_rounds)
            }
            _ => (tuning.scan, tuning.scan_rounds, tuning.scan_rounds.min(tuning.scan_wide_rounds)),
        };
        let round =
            self.within_memory(profile, Shape { items: (tuned.items / weight) | 1, ..tuned }, held);
        let rounds = (tuned.items * rounds).div_ceil(round.items * weight).min(most);
        // A short scan takes tiles of one round, unless the further rounds let a single workgroup do all the work.
        let is_short = self.store.is_some()
            && self.items.words() == 1
            && self.count.limit < tuning.scan_rounds_from
            && !(round.tile() + 1..=round.tile() * rounds).contains(&self.count.limit);
        (round, if is_short { 1 } else { rounds })
    }

    /// The number of runs that a reduction by key stages in workgroup memory, for each thread.
    pub(crate) fn staged_runs(&self, profile: &Profile) -> u32 {
        (2 * profile.tuning::<ScanTuning>().staged_runs / (self.items.operator.words() + 1)).max(1)
    }

    /// The shape of the reductions along an axis and by segments. Its items are the loads that a thread has in flight.
    pub(crate) fn fold_shape(&self, profile: &Profile) -> Shape {
        let loads = profile.tuning::<ScanTuning>().fold_loads;
        let threads = if self.items.words() > 16 { 128 } else { 256 };
        Shape { threads, items: (loads / self.weight(profile, false).div_ceil(2)).max(1) }
    }

    /// Whether the tile kernels keep their loops rolled. A slow operator needs many items in each thread, to spread
    /// the cost of the scan across the threads, but a copy of its code for each item would take too long to compile.
    /// A caller's WGSL is always unrolled, since NVIDIA's driver gets a `vec3` wrong in a rolled loop. So is every
    /// kernel of the class that FXC compiles, which takes about a minute over a rolled single pass.
    pub(crate) fn is_rolled(&self, profile: &Profile) -> bool {
        self.items.operator.is_slow(profile)
            && self.function().is_none()
            && !self.is_wide()
            && profile.class != Class::PortableSmall
    }

    /// What an element costs in registers or, unless the kernel `is_rolled`, in code. A value of one word costs 1.
    fn weight(&self, profile: &Profile, is_rolled: bool) -> u32 {
        let mapped = self.element.function().map_or(0, |_| self.input.layout.words.min(16));
        let slow = if self.items.operator.is_slow(profile) && !is_rolled { 8 } else { 0 };
        let wide = if self.is_wide() { WIDE_WORDS } else { 0 };
        self.items.operator.words().max(mapped).max(slow).max(wide)
    }

    /// Whether an element or a key takes so long to read that a thread should have only a few, and that a workgroup
    /// should never have to recompute a late tile.
    pub(crate) fn is_wide(&self) -> bool {
        self.element_size() > 4 * u64::from(WIDE_WORDS)
    }

    /// Shrinks `shape` until the workgroup memory holds `words` words for each of its items, and what the scan across
    /// its threads needs. The items shrink first, by twos so that their number stays odd.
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
