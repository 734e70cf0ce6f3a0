//! Describes the kernels of top-k, for planning and for validation alike.

use upsweep_kernels::internal::shaders::{File, top_k as wgsl};
use upsweep_kernels::internal::{
    Counted, Format, Lines, Profile, Range, Shape, Variant, covering, shape,
};
use upsweep_kernels::{F16, params};
use upsweep_radix_sort::internal::Order;

use crate::sampler;
use crate::tuning::TopKTuning;

/// The bits of a digit. Three of them cover a word.
pub(crate) const SELECT_BITS: u32 = 11;
/// A thread reads the words of a memory sector.
pub(crate) const LEADERS: Shape = shape(256, 8);
pub(crate) const WRITERS: u32 = 256;

params! {
    pub(crate) struct Level {
        count: Counted,
        keys: Range,
        /// One of its keys stands for 2 to this power of the input's.
        level_bits: u32,
    }
}

params! {
    pub(crate) struct Leaders {
        group_bits: u32,
        target: Range,
    }
}

params! {
    /// See `candidates.wgsl`.
    pub(crate) struct Picks {
        picks: u32,
        /// Their positions.
        picked: Range,
        ordinals: Range,
        /// The result of a search by rank, which writes neither of the others.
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
    pub(crate) struct PickParams {
        /// The most in a line.
        candidates: u32,
        groups: Range,
        listed: u32,
        group_bits: u32,
        /// The rank wanted, unless there is a fraction of the line, which has 96 bits.
        rank: u32,
        fraction: [u32; 3],
        is_quantile: u32,
        keeps_line_order: u32,
        /// See `long.wgsl`. `above` names the digit.
        chunk: u32,
        chunks: u32,
        above: u32,
        line_sums: Range,
        line_cuts: Range,
        chunk_counts: Range,
    }
}

params! {
    /// See `write.wgsl`.
    pub(crate) struct Outputs {
        target: Range,
        indices: Range,
        index_words: u32,
        slots: u32,
        first_slot: u32,
        slot_stride: u32,
        /// A line without a key of this rank has no results.
        needed_rank: u32,
    }
}

fn scaled(tile: Shape, order: &Order) -> Shape {
    Shape { items: tile.items.div_ceil(order.format.words()), ..tile }
}

pub(crate) fn short_tile(order: &Order, profile: &Profile) -> Shape {
    scaled(profile.tuning::<TopKTuning>().pick_short, order)
}

pub(crate) fn long_tile(order: &Order, candidates: u32, profile: &Profile) -> Shape {
    let TopKTuning { pick, pick_wide, pick_wide_from, .. } = profile.tuning();
    scaled(if candidates >= pick_wide_from { pick_wide } else { pick }, order)
}

/// What all the kernels of a level have in common.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    pub(crate) order: &'a Order,
    pub(crate) has_inner: bool,
    /// For those that pick.
    pub(crate) has_listed_groups: bool,
    /// Whether the pick is a search by rank, which gives a key and not a position.
    pub(crate) finds_key: bool,
}

impl Kernel<'_> {
    fn on_level(self, file: File, entry: &'static str) -> Variant {
        let variant = self.order.variant(file, entry).params::<Lines>().params::<Level>();
        variant.specialize("UPS_HAS_INNER", self.has_inner)
    }

    pub(crate) fn leaders(self, profile: &Profile) -> Variant {
        let variant = self.on_level(wgsl::LEADERS, "ups_find_leaders").params::<Leaders>();
        variant.shape(LEADERS).unchecked(profile).choose(self.order.format.owned_target())
    }

    pub(crate) fn write(self) -> Variant {
        let variant =
            self.on_level(wgsl::WRITE, "ups_write_picks").params::<Picks>().params::<Outputs>();
        variant.constant("UPS_THREADS", WRITERS).choose(self.order.format.owned_target())
    }

    fn variant(self, file: File, entry: &'static str, tile: Shape, profile: &Profile) -> Variant {
        let variant = self.on_level(file, entry).params::<Picks>().params::<PickParams>();
        variant
            .shape(tile)
            .subgroups(profile)
            .unchecked(profile)
            .specialize("UPS_HAS_LISTED_GROUPS", self.has_listed_groups)
            .specialize("UPS_FINDS_KEY", self.finds_key)
            .specialize("UPS_RECOVERS_BITS", self.finds_key && self.order.is_numeric())
    }

    pub(crate) fn short(self, profile: &Profile) -> Variant {
        self.variant(
            wgsl::SHORT,
            "ups_pick_in_short_lines",
            short_tile(self.order, profile),
            profile,
        )
    }

    /// The kernels of `long.wgsl`, in their order there.
    pub(crate) fn long(self, tile: Shape, profile: &Profile) -> [Variant; 4] {
        let entries =
            ["ups_pick_in_line", "ups_weigh_chunk", "ups_narrow_line", "ups_collect_chunk"];
        entries.map(|entry| {
            self.variant(wgsl::LONG, entry, tile, profile).constant("UPS_SELECT_BITS", SELECT_BITS)
        })
    }
}

/// The variants that validation sees. The switches and the tiles take turns with the sizes of key.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let kinds = [
        (Order::of::<F16>(), true, true),
        (Order::of::<u32>(), false, false),
        (Order::of::<f32>(), false, true),
        (Order::of::<f64>().total_order(), true, false),
    ];
    let mut all = Vec::new();
    for &(ref order, has_listed_groups, finds_key) in &kinds {
        let has_inner = order.format.bits == 16;
        let kernel = Kernel { order, has_inner, has_listed_groups, finds_key };
        all.extend([kernel.leaders(profile), kernel.write(), kernel.short(profile)]);
        all.extend(
            kernel.long(
                long_tile(order, if has_listed_groups { 0 } else { 1 << 20 }, profile),
                profile,
            ),
        );
    }
    all.extend(
        [Format::of::<F16>(), Format::of::<f32>()].map(|format| sampler::kernel(format, profile)),
    );
    let sorts = upsweep_radix_sort::variants(profile);
    covering(all, &["UPS_BITS"], true).into_iter().chain(sorts).collect()
}
