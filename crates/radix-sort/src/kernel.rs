//! Describes the sort kernels, for planning and for validation alike.

use upsweep_kernels::internal::shaders::{common, radix_sort as sort};
use upsweep_kernels::internal::{Profile, Shape, Variant};
use upsweep_kernels::{Path, params};

pub(crate) const DIGIT_BITS: u32 = 8;
pub(crate) const RADIX: u32 = 1 << DIGIT_BITS;
/// Words before the slots in the state, and before the starts in a slot.
pub(crate) const HEADER_WORDS: u32 = 32;
/// Threads in the kernels that take one element each, and in the narrow local sort.
pub(crate) const THREADS: u32 = 256;
/// Searches that a thread of the local sort has under way. With 16, Polaris runs one wave.
const LOCAL_BATCH: u32 = 8;

params! {
    /// Documented in `radix_sort/params.wgsl`.
    pub(crate) struct SortParams {
        count_at: u32,
        count_limit: u32,
        source_keys_at: u32,
        target_keys_at: u32,
        source_values_at: u32,
        target_values_at: u32,
        numbers_values: u32,
        flip_low: u32,
        flip_high: u32,
        low_bit: u32,
        bits: u32,
        row_length: u32,
        offsets_at: u32,
        segments: u32,
        short_length: u32,
        local_stride: u32,
        slots: u32,
        tiles: u32,
        dispatch: u32,
        dispatches: u32,
        always_moves: u32,
        keeps_keys: u32,
        histogram_workgroups: u32,
        max_workgroups: u32,
    }
}

/// `UPS_LAYOUT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Whole,
    Rows,
    Offsets,
}

/// What a sort works on, whichever kernels it takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) key_words: u32,
    pub(crate) float: bool,
    pub(crate) key_stride: u32,
    pub(crate) value_words: u32,
    pub(crate) layout: Layout,
}

impl Kernel {
    pub(crate) fn keys(key_words: u32, float: bool) -> Self {
        Self { key_words, float, key_stride: key_words, value_words: 0, layout: Layout::Whole }
    }

    fn scaled(self, shape: Shape) -> Shape {
        Shape { items: (shape.items / self.key_words).max(1), ..shape }
    }

    /// The narrowest local sort that holds `len` elements, or else the widest.
    pub(crate) fn local_shape(self, len: u32, profile: &Profile) -> Shape {
        let widest = self.scaled(profile.tuning.sort_local);
        let narrow = self.scaled(Shape { threads: THREADS, items: 4 });
        if len <= narrow.tile() && narrow.tile() < widest.tile() { narrow } else { widest }
    }

    /// The Onesweep tile for `len` elements.
    pub(crate) fn tile_shape(self, len: u32, profile: &Profile) -> Shape {
        let tuning = &profile.tuning;
        let has_values = self.value_words > 0 || self.key_stride > self.key_words;
        self.scaled(match len {
            _ if len <= tuning.sort_narrow_up_to => tuning.sort_narrow,
            _ if len >= tuning.sort_wide_from && has_values => tuning.sort_wide,
            _ => tuning.sort,
        })
    }

    fn variant(self, entry: &'static str, threads: u32) -> Variant {
        Variant::new::<SortParams>(entry)
            .files(&[
                sort::PARAMS,
                common::COUNT,
                if self.key_words == 1 { sort::KEY_32 } else { sort::KEY_64 },
            ])
            .constant("UPS_THREADS", threads)
            .constant("UPS_KEY_WORDS", self.key_words)
    }

    fn reading_keys(self, entry: &'static str, threads: u32) -> Variant {
        self.variant(entry, threads)
            .specialize("UPS_FLOAT", self.float)
            .specialize("UPS_KEY_STRIDE", self.key_stride)
            .specialize("UPS_LAYOUT", self.layout as u32)
    }

    fn moving(self, entry: &'static str, shape: Shape, profile: &Profile) -> Variant {
        self.reading_keys(entry, shape.threads)
            .files(&[sort::MOVE])
            .constant("UPS_ITEMS", shape.items)
            .specialize("UPS_VALUE_WORDS", self.value_words)
            .unchecked(profile)
    }

    pub(crate) fn local(self, shape: Shape, profile: &Profile) -> Variant {
        // To this kernel a whole input is one row.
        let layout = if self.layout == Layout::Whole { Layout::Rows } else { self.layout };
        let batch = if shape.items.is_multiple_of(LOCAL_BATCH) { LOCAL_BATCH } else { shape.items };
        Self { layout, ..self }
            .moving("ups_sort_local", shape, profile)
            .files(&[common::THREAD_PORTABLE, sort::STAGE_PLAIN, sort::LOCAL])
            .constant("UPS_BATCH", batch)
            .constant("UPS_BATCHES", shape.items / batch)
            .specialize("UPS_MAY_BE_IN_PLACE", true)
    }

    pub(crate) fn key_ranges(self) -> Variant {
        self.reading_keys("ups_key_ranges", THREADS).files(&[sort::KEY_RANGES])
    }

    pub(crate) fn clear_state(self, tile: Shape) -> Variant {
        with_state(self.variant("ups_clear_state", THREADS), tile).files(&[sort::PREPARE])
    }

    pub(crate) fn list_long_segments(self, tile: Shape) -> Variant {
        with_state(self.variant("ups_list_long_segments", THREADS), tile).files(&[sort::PREPARE])
    }

    pub(crate) fn histogram(self, tile: Shape, profile: &Profile) -> Variant {
        let (shape, digits) = (self.scaled(profile.tuning.histogram), 4 * self.key_words);
        let variant = with_state(self.reading_keys("ups_histogram", shape.threads), tile);
        with_sums(variant, 4, RADIX, profile)
            .files(&[sort::HISTOGRAM])
            .constant("UPS_ITEMS", shape.items)
            .constant("UPS_MAX_DIGITS", digits)
            .unchecked(profile)
    }

    pub(crate) fn onesweep(self, tile: Shape, profile: &Profile) -> Variant {
        let variant = with_state(self.moving("ups_onesweep", tile, profile), tile);
        let variant = with_sums(variant, 1, tile.threads.min(RADIX), profile)
            .files(&[sort::STAGE_ATOMIC, sort::ONESWEEP, sort::LOOK_BACK])
            .bounded_wait(profile)
            .constant("UPS_OWNED", RADIX.div_ceil(tile.threads))
            .constant("UPS_STRIDE", profile.tuning.look_back_stride);
        // Eight ballots are too dear for four keys, and such subgroups' counters crowd the memory.
        if profile.path != Path::Tuned || profile.min_lanes < 8 {
            let variant = variant.files(&[sort::RANK_PORTABLE, sort::TIES_EXACT]);
            return variant.constant("UPS_MAX_COUNTER_ROWS", tile.threads / 16);
        }
        let subgroups = tile.threads / profile.min_lanes;
        let sharers = if subgroups * RADIX <= tile.tile() * self.key_words { 1 } else { 2 };
        let ties =
            if profile.tuning.orderly_atomics { sort::TIES_CHECKED } else { sort::TIES_EXACT };
        variant
            .files(&[sort::RANK_SUBGROUP, ties])
            .constant("UPS_SHARERS", sharers)
            .constant("UPS_MAX_COUNTER_ROWS", subgroups.div_ceil(sharers))
            .constant("UPS_BALLOT_WORDS", profile.max_lanes.div_ceil(32))
    }
}

fn with_state(variant: Variant, tile: Shape) -> Variant {
    variant
        .files(&[sort::STATE])
        .constant("UPS_TILE", tile.tile())
        .constant("UPS_HEADER_WORDS", HEADER_WORDS)
}

fn with_sums(variant: Variant, sums: u32, threads: u32, profile: &Profile) -> Variant {
    variant.workgroup_scan(profile, threads).constant("UPS_ITEM_WORDS", sums).files(&[sort::SUM])
}

/// Each kernel with each key width, layout and tile shape. The kinds of key and value, which are
/// only `override`s, take turns.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let mut variants = vec![crate::gather::variant(3)];
    for key_words in [1, 2] {
        let keys = Kernel::keys(key_words, false);
        variants.push(keys.key_ranges());
        for kernel in [
            keys,
            Kernel { float: true, value_words: 1, ..keys },
            Kernel { value_words: 3, layout: Layout::Rows, ..keys },
            Kernel { key_stride: key_words + 2, layout: Layout::Offsets, ..keys },
        ] {
            for len in [1, 1 << 20, 1 << 29] {
                let tile = kernel.tile_shape(len, profile);
                for variant in [
                    kernel.local(kernel.local_shape(len, profile), profile),
                    kernel.clear_state(tile),
                    kernel.list_long_segments(tile),
                    kernel.histogram(tile, profile),
                    kernel.onesweep(tile, profile),
                ] {
                    if !variants.contains(&variant) {
                        variants.push(variant);
                    }
                }
            }
        }
    }
    variants
}
