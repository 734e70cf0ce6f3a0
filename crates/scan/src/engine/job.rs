//! The description of one scan, reduction or compaction, and what every kernel gets from it: shader choices,
//! constants, parameters and bindings. `passes.rs` turns a job into dispatches.

use upsweep_kernels::internal::shaders::scan::{scan_input, scan_store, scan_tile};
use upsweep_kernels::internal::{
    Arguments, Counted, Planner, Profile, Range, UserFunction, Variant,
};
use upsweep_kernels::params;

use super::items::Items;
use super::layout::{Layout, Stored};
use super::load::{NoFlags, Words};
use super::part::{KernelPart, Span};

params! {
    /// The parameters that all the engine's kernels share. Each kernel reads only some of them.
    pub(crate) struct ScanParams {
        count: Counted,
        /// The index, in the whole input, of the first element that this dispatch binds.
        first: u32,
        input: Range,
        /// 1 if the input is of 16-bit floats and starts in the upper half of a word, or else 0.
        input_lead: u32,
        /// Where the total of the whole input goes.
        total: Range,
        /// The number of words of the total that are written, which is zero if nobody wants it.
        total_words: u32,
        /// The value to which each word of the total is clamped.
        total_limit: u32,
        /// An item for each tile, or for each column of each chunk. None if there is only one tile or chunk.
        partials: Range,
        /// The tree of totals through which the workgroups of a single pass communicate.
        nodes: Range,
        /// For an in-place single pass, a word for each tile: whether it was left to the second dispatch.
        deferred: Range,
        /// The number of elements in a row group; see `scan/single_pass.wgsl`.
        row_group_len: u32,
        /// For a kernel that is dispatched twice, 0 the first time and 1 the second.
        is_second: u32,
        /// The number of tiles, or of chunks of rows, that this dispatch binds.
        chunks: u32,
        /// The length of a tensor's middle axis. This field and those below are for `scan/chunk.wgsl`.
        length: u32,
        /// The length of the last axis, which is the distance between neighbours on the middle one.
        inner: u32,
        /// The number of rows in a chunk.
        chunk: u32,
        /// The index, in the whole tensor, of the first chunk that this dispatch binds.
        first_chunk: u32,
        /// The number of chunks into which the middle axis is cut.
        chunks_per_axis: u32,
    }
}

/// What a workgroup does with its tile; see `scan/tile.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Scans the items themselves, for scans and whole reductions.
    Items,
    /// Scans the elements' flags, for compactions. Each array must fit one binding.
    Flags,
    /// Reduces runs of equal keys. Each array must fit one binding.
    Runs,
}

/// A scan, a reduction or a compaction, on ranges that the planner has already checked.
#[derive(Clone)]
pub struct ScanJob<'a> {
    /// The number of live elements.
    pub count: Counted,
    /// The elements.
    pub input: Stored,
    /// The part that turns an element into a value.
    pub element: &'a dyn KernelPart,
    /// The part that gives each element its flag.
    pub flags: &'a dyn KernelPart,
    /// The kind of tile.
    pub tile: Tile,
    /// Whether this is a small step between larger ones, such as the scan of partial totals. It then takes tiles of
    /// one round, which are faster on little data because their code is short.
    pub is_short: bool,
    /// The operator and its initial value.
    pub items: Items,
    /// The part that writes the results. A reduction to a single total has none.
    pub store: Option<&'a dyn KernelPart>,
    /// Whether the store's output is the input.
    pub in_place: bool,
    /// Whether the scan runs from the last live element to the first.
    pub reverse: bool,
    /// The length of the rows, if the scan restarts at each row. Only a single pass uses it, to form row groups. Two
    /// passes rely on `flags` alone.
    pub row_length: Option<u32>,
    /// Where the total of all the elements goes, or `Range::NONE`.
    pub total: Range,
    /// The value to which the total is clamped if it is a number of results, or else `u32::MAX`.
    pub total_limit: u32,
}

impl ScanJob<'_> {
    /// Returns the simplest job: a reduction of the items in `input` whose total goes nowhere. Callers override the
    /// fields that they need.
    pub fn new(count: Counted, input: Range, items: Items) -> Self {
        Self {
            count,
            input: Layout::words(items.words()).at(input),
            element: &Words,
            flags: &NoFlags,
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

    /// The caller's map or predicate, if the job has one.
    pub(crate) fn function(&self) -> Option<&UserFunction> {
        self.element.function().or(self.flags.function())
    }

    /// The most bytes that any of the job's arrays has for one element.
    pub(crate) fn element_size(&self) -> u64 {
        let parts = [self.element, self.flags].into_iter().chain(self.store);
        parts.map(KernelPart::element_size).fold(self.input.layout.size(), u64::max)
    }

    /// Whether one dispatch can bind all of the job's arrays whole.
    pub(crate) fn fits(&self, planner: &Planner<'_>) -> bool {
        let (elements, stored) = (Span::whole(self.count.limit), Span::whole(Planner::MAX_LEN));
        self.arguments(elements, stored, ScanParams::default()).ranges().all(|it| planner.fits(it))
    }

    /// Allocates scratch for `len` partial totals.
    pub(crate) fn partials(&self, planner: &mut Planner<'_>, len: u32) -> Stored {
        let words = self.items.words();
        Layout::words(words).at(planner.scratch(u64::from(len) * u64::from(words)))
    }

    /// Adds the choices, constants and parameter structs of the job's input, operator and parts to `variant`.
    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let tile = match self.tile {
            Tile::Items => scan_tile::ITEMS,
            Tile::Flags => scan_tile::FLAGS,
            Tile::Runs => scan_tile::RUNS,
        };
        let variant = variant
            .choose(tile)
            .choose(if self.in_place { scan_input::IN_PLACE } else { scan_input::SEPARATE })
            .params::<ScanParams>()
            .constant("UPS_INPUT_WORDS", self.input.layout.words)
            .specialize("UPS_INPUT_FRACTION", self.input.layout.fraction)
            .specialize("UPS_REVERSE", self.reverse);
        let variant = match self.input.layout.integer {
            Some(format) => variant
                .specialize("UPS_INPUT_INTEGER_BITS", format.bits)
                .specialize("UPS_INPUT_HAS_SIGN", format.has_sign()),
            None => variant,
        };
        // The operator's WGSL must come before a map's, because only the operator's may start with WGSL directives.
        let variant =
            self.flags.describe(self.element.describe(self.items.describe(variant, profile)));
        let may_branch = variant.has_user_code() || self.tile == Tile::Flags;
        let variant = if may_branch { variant.branching(profile) } else { variant };
        match self.store {
            Some(store) => store.describe(variant),
            None => variant.choose(scan_store::NOTHING),
        }
    }

    /// Returns the arguments of a dispatch that binds `span` of the input and `stored` of the outputs. The two differ
    /// for a reduction, whose outputs are counted in lines. `params` supplies the fields that belong to the dispatch
    /// and not to the job.
    pub(crate) fn arguments(&self, span: Span, stored: Span, params: ScanParams) -> Arguments {
        let (input, input_lead) = self.input.part(span);
        let arguments = Arguments::from(&ScanParams {
            count: self.count,
            first: span.first as u32,
            input: if self.in_place { Range::NONE } else { input },
            input_lead,
            total: self.total,
            total_words: self.total.size() as u32 / 4,
            total_limit: self.total_limit,
            ..params
        });
        let arguments = self.element.arguments(arguments.with(&self.items.params), span);
        let arguments = self.flags.arguments(arguments, span);
        self.store
            .into_iter()
            .fold(arguments, |arguments, store| store.arguments(arguments, stored))
    }
}
