//! The parameters and the variants of top-k's kernels. Both the plans and the list for validation build their
//! variants here. `shaders/top_k/level.wgsl` has an overview of the kernels.

use upsweep_kernels::internal::shaders::{File, top_k as wgsl};
use upsweep_kernels::internal::{Counted, Lines, Profile, Range, Shape, Variant, shape};
use upsweep_kernels::params;
use upsweep_radix_sort::internal::Order;

use crate::tuning::TopKTuning;

/// The width of a digit of the radix select. Three digits cover a 32-bit key.
pub(crate) const SELECT_BITS: u32 = 11;
/// The tile of `group_maxima.wgsl`. Eight words are one 32-byte memory sector. The smallest group is also one
/// thread's items.
pub(crate) const GROUP_MAXIMA_TILE: Shape = shape(256, 8);
/// The threads in a workgroup of `write_results.wgsl` and of `sorted_input.wgsl`.
pub(crate) const WRITE_THREADS: u32 = 256;
/// The items of a thread in the teams that sort the shortest lines.
const FEWEST_TEAM_ITEMS: u32 = 4;
/// The threads in a workgroup that has several teams. More threads would wait longer at the sort's barriers.
const SHARED_THREADS: u32 = 128;

params! {
    /// The parameters of `level.wgsl`.
    pub(crate) struct LevelParams {
        /// The count of the input, whichever level this is.
        count: Counted,
        keys: Range,
        /// Each key of this level stands for 2 to this power of the input's keys. The input itself has 0.
        level_bits: u32,
    }
}

params! {
    /// The parameters of `group_maxima.wgsl`.
    pub(crate) struct GroupMaximaParams {
        /// A group has 2 to this power of keys.
        group_bits: u32,
        /// The keys of the next level.
        target: Range,
    }
}

params! {
    /// The scratch in which a pick leaves its results; see `candidates.wgsl`.
    pub(crate) struct Picks {
        /// The number of picks in each line.
        picks: u32,
        /// The position of each pick in its line.
        picked: Range,
        /// The ordinal of each pick, if a sort follows.
        ordinals: Range,
        /// The result of a search by rank, which writes neither positions nor ordinals.
        found_keys: Range,
    }
}

impl Picks {
    /// Whether these are the results of a search by rank.
    pub(crate) fn finds_key(self) -> bool {
        self.found_keys != Range::NONE
    }
}

params! {
    /// The parameters of the pick kernels. Only `chunked_lines.wgsl` takes `chunk_length` to `chunk_counts`.
    pub(crate) struct PickParams {
        /// The most candidates that a line can have.
        candidates: u32,
        /// The list of groups whose keys are the candidates, if there is one.
        groups: Range,
        /// The length of that list for each line, or 0 if every key is a candidate.
        listed_groups: u32,
        /// A listed group has 2 to this power of keys.
        group_bits: u32,
        /// The rank, from 0, of the last key to pick. For a quantile, it counts from the rank at `fraction`.
        rank: u32,
        /// A quantile's fraction in fixed point, with 96 bits and the low word first.
        fraction: [u32; 3],
        /// 1 for quantiles, which in numeric order give the first NaN of a line that has any.
        is_quantile: u32,
        /// 1 if `short_lines.wgsl` must store its picks in the order of the line, as the other kernels always do.
        keeps_line_order: u32,
        /// The candidates in a chunk, which are a whole number of tiles.
        chunk_length: u32,
        /// The chunks in a line.
        chunks: u32,
        /// The bit just above the digit that this dispatch works on, or 0 once all digits are known.
        digit_end: u32,
        line_sums: Range,
        line_cuts: Range,
        chunk_counts: Range,
        /// The table of several quantiles; see `candidates.wgsl`.
        fractions: Range,
    }
}

params! {
    /// The caller's outputs, as `write_results.wgsl` takes them.
    pub(crate) struct Outputs {
        /// The output keys.
        target: Range,
        indices: Range,
        /// The words in an index: 1 for `u32`, 2 for `i64`, and 0 if there are no indices.
        index_words: u32,
        /// The results that each line of the outputs has room for.
        slots: u32,
        /// The slot of a line's first pick. Quantiles that are found one by one each have their own.
        first_slot: u32,
        /// The distance in elements between a line's slots, which is the `inner` of the caller's shape.
        slot_stride: u32,
        /// A search by rank gives a line no results unless it has a live key of this rank.
        needed_rank: u32,
    }
}

/// Halves the items of a tile for 64-bit keys, so that the tile takes as many registers as for 32-bit keys.
fn for_key_width(tile: Shape, order: &Order) -> Shape {
    Shape { items: tile.items.div_ceil(order.format.words()), ..tile }
}

/// Returns the tile of `short_lines.wgsl`.
pub(crate) fn short_tile(order: &Order, profile: &Profile) -> Shape {
    for_key_width(profile.tuning::<TopKTuning>().pick_short, order)
}

/// Returns the tile in which teams sort lines of `length` keys (`team.wgsl`), if they fit one.
pub(crate) fn team_tile(order: &Order, length: u32, profile: &Profile) -> Option<Shape> {
    let widest = for_key_width(profile.tuning::<TopKTuning>().pick_sorted, order);
    // A thread sorts all its items, however few are live, so the shortest lines take fewer.
    let items = if length <= 2 * FEWEST_TEAM_ITEMS { FEWEST_TEAM_ITEMS } else { widest.items };
    // A large team gets a workgroup of about its own size, since idle threads keep other workgroups from starting.
    let team = length.div_ceil(items);
    let threads =
        if 2 * team <= SHARED_THREADS { SHARED_THREADS } else { team.next_multiple_of(32) };
    (team <= widest.threads).then_some(shape(threads, items))
}

/// Returns the number of workgroups in which teams take `lines` lines of `length` keys.
pub(crate) fn team_workgroups(tile: Shape, length: u32, lines: u32) -> u32 {
    lines.div_ceil(tile.threads / length.div_ceil(tile.items).max(1))
}

/// Returns the tile of the radix select, for lines with this many candidates.
pub(crate) fn long_tile(order: &Order, candidates: u32, profile: &Profile) -> Shape {
    let TopKTuning { pick, pick_wide, pick_wide_from, .. } = profile.tuning();
    for_key_width(if candidates >= pick_wide_from { pick_wide } else { pick }, order)
}

/// The options from which the variants for one level are built.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    pub(crate) order: &'a Order,
    /// Whether a line's keys are strided, because the tensor's `inner` is more than 1.
    pub(crate) has_inner: bool,
    /// Whether a pick's candidates are the keys of listed groups, instead of all the keys.
    pub(crate) has_listed_groups: bool,
    /// Whether a pick is a search by rank, which gives a key instead of positions.
    pub(crate) finds_key: bool,
}

impl Kernel<'_> {
    /// Starts the variant of a kernel that imports `level.wgsl`.
    fn on_level(self, file: File, entry: &'static str) -> Variant {
        let variant = self.order.variant(file, entry).params::<Lines>().params::<LevelParams>();
        variant.specialize("UPS_HAS_INNER", self.has_inner)
    }

    /// Returns the kernel that writes the next level.
    pub(crate) fn group_maxima(self, profile: &Profile) -> Variant {
        let variant = self
            .on_level(wgsl::GROUP_MAXIMA, "ups_find_group_maxima")
            .params::<GroupMaximaParams>();
        // The kernel is safe without runtime checks, whatever the operands hold. Its loops are bounded by the size
        // of a group. It divides only by `inner` and by the number of groups in a line, and `Lines` has no side of
        // zero. No index depends on a key: a thread loads and stores only for a live group, and clamps its
        // positions to the line's live keys.
        variant.shape(GROUP_MAXIMA_TILE).unchecked(profile).choose(self.order.format.owned_target())
    }

    /// Returns the kernel that copies the picks to the caller's outputs. It keeps wgpu's runtime checks, since it
    /// uses the picked positions as indices without comparing them.
    pub(crate) fn write(self) -> Variant {
        let variant = self
            .on_level(wgsl::WRITE_RESULTS, "ups_write_results")
            .params::<Picks>()
            .params::<Outputs>();
        variant.constant("UPS_THREADS", WRITE_THREADS).choose(self.order.format.owned_target())
    }

    /// Starts the variant of a kernel that imports `candidates.wgsl`.
    fn on_candidates(self, file: File, entry: &'static str) -> Variant {
        let variant = self.on_level(file, entry).params::<Picks>().params::<PickParams>();
        variant
            .specialize("UPS_HAS_LISTED_GROUPS", self.has_listed_groups)
            .specialize("UPS_FINDS_KEY", self.finds_key)
            .specialize("UPS_RECOVERS_BITS", self.finds_key && self.order.is_numeric())
    }

    /// Returns the kernel of `sorted_input.wgsl`.
    pub(crate) fn in_sorted_input(self) -> Variant {
        self.on_candidates(wgsl::SORTED_INPUT, "ups_pick_in_sorted_input")
            .constant("UPS_THREADS", WRITE_THREADS)
    }

    /// Returns the kernel of `sorted_lines.wgsl`.
    pub(crate) fn sorted(self, tile: Shape, profile: &Profile) -> Variant {
        // The kernel is safe without runtime checks, whatever the operands and the scratch hold. Its loops are bounded
        // by the size of a team and by `picks`, and it divides only by that size and by `inner`. A position, which
        // may come from the list of groups, is compared with the line's live length before its key is read. A slot is
        // compared with `picks`. A rank in the stage is clamped to `candidates`, or counts some of the team's keys.
        self.on_candidates(wgsl::SORTED_LINES, "ups_pick_in_sorted_lines")
            .shape(tile)
            .unchecked(profile)
    }

    /// Starts the variant of any of the pick kernels that may use subgroups.
    fn pick(self, file: File, entry: &'static str, tile: Shape, profile: &Profile) -> Variant {
        self.on_candidates(file, entry)
            .shape(tile)
            .subgroups(profile)
            // The pick kernels are safe without runtime checks, whatever the operands and the scratch hold and the
            // subgroups answer. Every loop is bounded by a constant, or by `candidates`, `chunks` or `picks`. The
            // divisors are `inner`, `candidates`, `chunks` and `chunk_length`, which the plan makes non-zero. A
            // position, which may come from the list of groups, is compared with the line's live length before its
            // key is read. A slot, which may come from a scan, is compared with `picks`. A digit is compared with
            // the size of the histogram, and a chunk that a scan has found is clamped to the line's last.
            .unchecked(profile)
    }

    /// Returns the kernel of `short_lines.wgsl`.
    pub(crate) fn short(self, profile: &Profile) -> Variant {
        self.pick(
            wgsl::SHORT_LINES,
            "ups_pick_in_short_lines",
            short_tile(self.order, profile),
            profile,
        )
    }

    /// Returns the kernel of `long_lines.wgsl`, and then the three of `chunked_lines.wgsl` in the order in which
    /// they run.
    pub(crate) fn long(self, tile: Shape, profile: &Profile) -> [Variant; 4] {
        let entries = [
            (wgsl::LONG_LINES, "ups_pick_in_line"),
            (wgsl::CHUNKED_LINES, "ups_count_chunk_digits"),
            (wgsl::CHUNKED_LINES, "ups_narrow_line_cut"),
            (wgsl::CHUNKED_LINES, "ups_collect_chunk"),
        ];
        entries.map(|(file, entry)| {
            self.pick(file, entry, tile, profile).constant("UPS_SELECT_BITS", SELECT_BITS)
        })
    }
}
