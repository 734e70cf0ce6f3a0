//! The kernels of a job, for planning and for validation alike.

use upsweep_kernels::internal::shaders::device::late_tile;
use upsweep_kernels::internal::shaders::scan::{self, input, marks, store, total};
use upsweep_kernels::internal::{Arguments, Counted, Profile, Range, Shape, Variant};
use upsweep_kernels::{Path, params};

use crate::items::Items;
use crate::stage::{Stage, Window};
use crate::tuning::ScanTuning;

/// The shape of the tree in `device/tree.wgsl`.
pub(crate) const TREE_FAN: u32 = 32;
pub(crate) const TREE_LEVELS: u32 = 4;

pub(crate) const COLUMNS: Shape = Shape { threads: 256, items: 4 };

/// For items of up to 8 `words`, it fits 16 KiB with an item more for each thread.
pub(crate) fn narrow_shape(words: u32) -> Shape {
    Shape { items: (12 / words).saturating_sub(1) | 1, ..COLUMNS }
}

params! {
    pub(crate) struct ScanParams {
        count: Counted,
        /// The element at which this dispatch's bindings start.
        first: u32,
        input: Range,
        total: Range,
        total_words: u32,
        /// An item for each tile or chunk, unless a single one holds everything.
        partials: Range,
        /// The tree of a single pass.
        nodes: Range,
        /// See `device/late_tile/defer.wgsl`.
        deferred: Range,
        is_second: u32,
        /// The tiles, or the chunks of columns, that these bindings cover.
        chunks: u32,
        /// For columns: the scanned axis, its stride, and the rows in a chunk.
        length: u32,
        inner: u32,
        chunk: u32,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    ReduceTiles,
    ScanTiles,
    SinglePass,
    ReduceColumns,
    ScanColumns,
    ReduceNarrowColumns,
    ScanNarrowColumns,
}

/// A scan, a compaction or, without a store, a reduction.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct ScanJob<'a> {
    pub count: Counted,
    pub input: Range,
    /// In an element of the input.
    pub words: u32,
    pub load: &'a dyn Stage,
    pub items: Items,
    pub store: Option<&'a dyn Stage>,
    /// Whether the store's output is the input.
    pub in_place: bool,
    pub reverse: bool,
    pub total: Range,
}

impl ScanJob<'_> {
    /// The reduction of the elements of `input`, with no total yet.
    pub fn new(count: Counted, input: Range, items: Items) -> Self {
        let (words, load, total) = (items.words(), &crate::load::Elements, Range::NONE);
        Self {
            count,
            input,
            words,
            load,
            items,
            store: None,
            in_place: false,
            reverse: false,
            total,
        }
    }

    pub(crate) fn compacts(&self) -> bool {
        self.load.compacts() || self.store.is_some_and(Stage::compacts)
    }

    /// Whoever stands in for a node must get the very bits that its owner does.
    pub(crate) fn allows_single_pass(&self, profile: &Profile) -> bool {
        self.items.repeat_exactly(profile) && self.shape(profile).threads >= TREE_FAN * TREE_LEVELS
    }

    /// Nodes get 32-byte sectors of their own, so that polling one does not slow its neighbour.
    pub(crate) fn node_words(&self) -> u32 {
        (2 * self.items.words()).next_multiple_of(8)
    }

    pub(crate) fn shape(&self, profile: &Profile) -> Shape {
        let (round, rounds) = self.rounds(profile);
        Shape { items: round.items * rounds, ..round }
    }

    /// The tuned round and number of rounds, shrunk to take about as much memory with wider items.
    fn rounds(&self, profile: &Profile) -> (Shape, u32) {
        let ScanTuning { scan, scan_rounds, scan_wide_rounds } = profile.tuning();
        let words = self.items.operator.words();
        let mut round = Shape { items: (scan.items / words) | 1, ..scan };
        let bytes = |round: Shape| {
            let scan_items = match profile.path {
                Path::Tuned => round.threads / profile.min_lanes,
                _ => round.threads + round.threads / 16,
            };
            4 * (words * round.tile() + self.items.words() * scan_items) + 64
        };
        while bytes(round) > profile.limits.max_compute_workgroup_storage_size {
            if round.items > 1 {
                round.items -= 2;
            } else {
                round.threads /= 2;
            }
        }
        let registers = round.items * (words + u32::from(self.compacts()));
        let most =
            if self.items.words() == 1 { scan_rounds } else { scan_rounds.min(scan_wide_rounds) };
        (round, (scan.items * scan_rounds).div_ceil(registers).min(most))
    }

    /// The store that `entry` uses, and whether that overwrites what it reads.
    fn store_of(&self, entry: Entry) -> (Option<&dyn Stage>, bool) {
        match entry {
            Entry::ReduceTiles | Entry::ReduceColumns | Entry::ReduceNarrowColumns => (None, false),
            _ => (self.store, self.in_place),
        }
    }

    pub(crate) fn variant(&self, entry: Entry, profile: &Profile) -> Variant {
        let (store, in_place) = self.store_of(entry);
        let tiled = |file, name| {
            let (round, rounds) = self.rounds(profile);
            Variant::new(file, name)
                .subgroups(profile)
                .choose(if self.items.is_segmented { marks::BITS } else { marks::NONE })
                .shape(self.shape(profile))
                .constant("UPS_RUN_LENGTH", round.items)
                .constant("UPS_ROUNDS", rounds)
                .unchecked(profile)
        };
        let variant = match entry {
            Entry::ReduceTiles => tiled(scan::REDUCE_TILES, "ups_reduce_tiles")
                .choose(if self.items.commute() { total::ANY_ORDER } else { total::IN_ORDER }),
            Entry::ScanTiles => tiled(scan::SCAN_TILES, "ups_scan_tiles"),
            Entry::SinglePass => tiled(scan::SINGLE_PASS, "ups_scan_single_pass")
                .bounded_wait(profile)
                .choose(if in_place { late_tile::DEFER } else { late_tile::REDO })
                .constant("UPS_NODE_WORDS", self.node_words()),
            Entry::ReduceColumns | Entry::ScanColumns => {
                Variant::new(scan::COLUMNS, "ups_scan_columns")
                    .shape(COLUMNS)
                    .specialize("UPS_REDUCES", store.is_none())
            }
            Entry::ReduceNarrowColumns | Entry::ScanNarrowColumns => {
                Variant::new(scan::NARROW_COLUMNS, "ups_scan_narrow_columns")
                    .shape(narrow_shape(self.items.words()))
                    .specialize("UPS_REDUCES", store.is_none())
            }
        };
        let variant = variant
            .choose(if in_place { input::IN_PLACE } else { input::APART })
            .params::<ScanParams>()
            .constant("UPS_INPUT_WORDS", self.words)
            .specialize("UPS_REVERSE", self.reverse);
        let variant = self.items.describe(self.load.describe(variant), profile);
        match store {
            Some(store) => store.describe(variant),
            None => variant.choose(store::NOTHING),
        }
    }

    /// `params` has the fields that concern the kernel rather than the job.
    pub(crate) fn arguments(&self, entry: Entry, window: Window, params: ScanParams) -> Arguments {
        let (store, in_place) = self.store_of(entry);
        let arguments = Arguments::from(&ScanParams {
            count: self.count,
            first: window.first as u32,
            input: if in_place { Range::NONE } else { window.of(self.input, self.words) },
            total: self.total,
            total_words: self.total.size() as u32 / 4,
            ..params
        });
        let arguments = self.load.arguments(arguments, window).with(&self.items.params);
        store.into_iter().fold(arguments, |arguments, store| store.arguments(arguments, window))
    }
}
