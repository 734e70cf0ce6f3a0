//! The kernels of a job, for planning and for validation alike.

use upsweep_kernels::internal::shaders::device::late_tile;
use upsweep_kernels::internal::shaders::scan::{self, input, marks, store, tiles, total};
use upsweep_kernels::internal::{Arguments, Counted, Profile, Range, Shape, UserFunction, Variant};
use upsweep_kernels::params;

use crate::array::{Array, Layout};
use crate::items::{Item, Items};
use crate::stage::{Stage, Window};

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
        /// 1 if the input starts in the middle of a word.
        input_lead: u32,
        total: Range,
        total_words: u32,
        total_limit: u32,
        /// An item for each tile or chunk, unless a single one holds everything.
        partials: Range,
        /// The tree of a single pass.
        nodes: Range,
        /// See `device/late_tile/defer.wgsl`.
        deferred: Range,
        /// See `scan/stretches.wgsl`.
        stretch: u32,
        /// Which of two dispatches of one kernel this is.
        is_second: u32,
        /// The tiles, or the chunks of rows, that these bindings cover.
        chunks: u32,
        /// See `scan/chunk.wgsl`: the middle axis, its stride, and the rows in a chunk.
        length: u32,
        inner: u32,
        chunk: u32,
        first_chunk: u32,
        chunks_per_axis: u32,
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

/// A file of `scan/tiles`, which decides what the load and the store are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// For scans and reductions.
    Items,
    /// For compactions. Like the next, it takes its arrays whole.
    Flags,
    /// For reductions by key.
    Runs,
}

/// A scan, a compaction or a reduction.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct ScanJob<'a> {
    pub count: Counted,
    pub input: Array,
    pub element: &'a dyn Stage,
    pub load: &'a dyn Stage,
    pub tile: Tile,
    /// Whether it is a small step between larger ones. There a tile of one round is faster, as its code
    /// is short.
    pub is_short: bool,
    pub items: Items,
    /// A reduction to a single total has none.
    pub store: Option<&'a dyn Stage>,
    /// Whether the store's output is the input.
    pub in_place: bool,
    pub reverse: bool,
    /// That of the rows at which it starts anew, for a single pass to use. Two passes go by the load alone.
    pub row_length: Option<u32>,
    pub total: Range,
    /// What a total that is a count is clamped to.
    pub total_limit: u32,
}

impl ScanJob<'_> {
    /// The reduction of the items in `input`, with no total yet.
    pub fn new(count: Counted, input: Range, items: Items) -> Self {
        Self {
            count,
            input: Layout::words(items.words()).at(input),
            element: &crate::element::Words,
            load: &crate::load::Elements,
            tile: Tile::Items,
            is_short: false,
            items,
            store: None,
            in_place: false,
            reverse: false,
            row_length: None,
            total: Range::NONE,
            total_limit: u32::MAX,
        }
    }

    /// The caller's map or predicate.
    pub(crate) fn function(&self) -> Option<&UserFunction> {
        self.element.function().or(self.load.function())
    }

    /// Whoever stands in for a node must get the very bits that its owner does. The built-in operators
    /// pin each float operation for that, but fast math is free to rewrite those of a caller.
    pub(crate) fn allows_single_pass(&self, profile: &Profile) -> bool {
        let operator = &self.items.operator;
        let has_floats =
            operator.has_callers_floats() || self.function().is_some_and(|it| it.has_floats);
        let takes_two = (has_floats && profile.has_fast_math())
            || operator.is_slow()
            || self.is_wide()
            || self.store.is_some_and(Stage::needs_total);
        !takes_two && self.shape(profile).threads >= TREE_FAN * TREE_LEVELS
    }

    /// The kernel that finds the total of each tile.
    pub(crate) fn first_half(&self) -> Entry {
        let shares_kernel = self.tile != Tile::Items || self.function().is_some();
        if shares_kernel && self.store.is_some() { Entry::ScanTiles } else { Entry::ReduceTiles }
    }

    /// Nodes get 32-byte sectors of their own, so that polling one does not slow its neighbour.
    pub(crate) fn node_words(&self) -> u32 {
        (2 * self.items.words()).next_multiple_of(8)
    }

    /// The job as `entry` sees it: the first of two halves stores nothing.
    pub(crate) fn for_entry(&self, entry: Entry) -> Self {
        match entry {
            Entry::ReduceTiles | Entry::ReduceColumns | Entry::ReduceNarrowColumns => {
                Self { store: None, in_place: false, ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    pub(crate) fn variant(&self, entry: Entry, profile: &Profile) -> Variant {
        let job = self.for_entry(entry);
        let tiled = |file, name| {
            let variant = Variant::new(file, name).subgroups(profile).shape(job.shape(profile));
            job.with_tile(variant, profile).unchecked(profile)
        };
        let variant = match entry {
            Entry::ReduceTiles => tiled(scan::REDUCE_TILES, "ups_reduce_tiles")
                .choose(if job.items.commute() { total::ANY_ORDER } else { total::IN_ORDER }),
            Entry::ScanTiles => tiled(scan::SCAN_TILES, "ups_scan_tiles")
                .specialize("UPS_IS_BOTH_HALVES", job.first_half() == Entry::ScanTiles),
            Entry::SinglePass => tiled(scan::SINGLE_PASS, "ups_scan_single_pass")
                .bounded_wait(profile)
                .choose(if job.in_place { late_tile::DEFER } else { late_tile::REDO })
                .specialize("UPS_HAS_STRETCHES", job.row_length.is_some())
                .constant("UPS_NODE_WORDS", job.node_words()),
            Entry::ReduceColumns | Entry::ScanColumns => {
                Variant::new(scan::COLUMNS, "ups_scan_columns")
                    .shape(COLUMNS)
                    .specialize("UPS_REDUCES", job.store.is_none())
            }
            Entry::ReduceNarrowColumns | Entry::ScanNarrowColumns => {
                Variant::new(scan::NARROW_COLUMNS, "ups_scan_narrow_columns")
                    .shape(narrow_shape(job.items.words()))
                    .specialize("UPS_REDUCES", job.store.is_none())
            }
        };
        job.describe(variant, profile)
    }

    fn with_tile(&self, variant: Variant, profile: &Profile) -> Variant {
        let (round, rounds) = self.rounds(profile);
        let variant =
            variant.constant("UPS_RUN_LENGTH", round.items).constant("UPS_ROUNDS", rounds);
        match self.tile {
            Tile::Items => {
                let is_segmented = self.items.kind == Item::Segmented;
                variant.choose(tiles::ITEMS).choose(if is_segmented {
                    marks::BITS
                } else {
                    marks::NONE
                })
            }
            Tile::Flags => variant.choose(tiles::FLAGS),
            Tile::Runs => variant
                .choose(tiles::RUNS)
                .constant("UPS_REPORTS", round.threads * self.reports(profile)),
        }
    }

    /// Gives a kernel the job's input, stages and operator.
    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let variant = variant
            .choose(if self.in_place { input::IN_PLACE } else { input::APART })
            .params::<ScanParams>()
            .constant("UPS_INPUT_WORDS", self.input.layout.words)
            .specialize("UPS_INPUT_FRACTION", self.input.layout.fraction)
            .specialize("UPS_REVERSE", self.reverse);
        // The operator's WGSL comes before a map's, since only it may start with directives.
        let variant =
            self.load.describe(self.element.describe(self.items.describe(variant, profile)));
        let may_branch = variant.has_user_code() || self.tile == Tile::Flags;
        let variant = if may_branch { variant.branching(profile) } else { variant };
        match self.store {
            Some(store) => store.describe(variant),
            None => variant.choose(store::NOTHING),
        }
    }

    /// For a dispatch that binds `window` of the elements, and `stored` of the store's outputs. `params`
    /// has the fields that concern the kernel rather than the job.
    pub(crate) fn arguments(
        &self,
        window: Window,
        stored: Window,
        params: ScanParams,
    ) -> Arguments {
        let (input, input_lead) = self.input.part(window);
        let arguments = Arguments::from(&ScanParams {
            count: self.count,
            first: window.first as u32,
            input: if self.in_place { Range::NONE } else { input },
            input_lead,
            total: self.total,
            total_words: self.total.size() as u32 / 4,
            total_limit: self.total_limit,
            ..params
        });
        let arguments = self.element.arguments(arguments.with(&self.items.params), window);
        let arguments = self.load.arguments(arguments, window);
        self.store
            .into_iter()
            .fold(arguments, |arguments, store| store.arguments(arguments, stored))
    }
}
