//! Describes the sort kernels, for planning and for validation alike.

use upsweep_kernels::internal::shaders::{File, core, radix_sort as sort, workgroup};
use upsweep_kernels::internal::{Counted, Profile, Range, Shape, Variant};
use upsweep_kernels::{Path, params};

use crate::key::KeyParams;
use crate::tuning::SortTuning;

pub(crate) const DIGIT_BITS: u32 = 8;
pub(crate) const RADIX: u32 = 1 << DIGIT_BITS;
/// Words before the slots in the state, and before the starts in a slot.
pub(crate) const HEADER_WORDS: u32 = 32;
/// Threads in the kernels that take one element each, and in the narrow local sort.
pub(crate) const THREADS: u32 = 256;
/// Enough size classes for the widest local sort: 1,024 threads with 32 items.
pub(crate) const CLASSES: u32 = 16;
/// See `curve.wgsl`.
pub(crate) const CELL_BITS: u32 = 9;
/// The segments that one workgroup classifies.
pub(crate) const CLASSIFY: Shape = Shape { threads: THREADS, items: 8 };
/// The cuts that one workgroup finds.
pub(crate) const CUT: Shape = Shape { threads: 64, items: 1 };

params! {
    pub(crate) struct SortParams {
        count: Counted,
        /// Like the keys' in `KeyParams`.
        source_values: Range,
        target_values: Range,
        /// Whether the values are the elements' indices rather than the source's words.
        numbers_values: u32,
        row_length: u32,
        /// See `Bounds`.
        starts: Range,
        ends: Range,
        bound_stride: u32,
        segments: u32,
        /// The longest segment that one workgroup sorts.
        short_length: u32,
        /// See `classes.wgsl`. The first two are its table, to be written and to be read.
        tallies: Range,
        class_table: Range,
        listed: Range,
        /// The size classes of this dispatch.
        first_class: u32,
        end_class: u32,
        /// Whether the last move is the keys' too.
        keeps_keys: u32,
        /// See `state.wgsl` and `device/status.wgsl`.
        state: Range,
        status: Range,
        /// Room for long segments and their tiles.
        slots: u32,
        tiles: u32,
        /// Which of how many Onesweep dispatches this is.
        dispatch: u32,
        dispatches: u32,
        /// Whether even sorted input must be moved.
        always_moves: u32,
        histogram_workgroups: u32,
        /// Whether the first dispatch is `partition.wgsl`.
        partitions: u32,
        /// See `choice.wgsl`. It is read by the first name, and written by the second.
        choice: Range,
        new_choice: Range,
        forced_route: u32,
        /// See `Buckets`.
        count_left_to_digits: u32,
        bits_left_to_digits: u32,
        bucket_bits: u32,
        window_tile: u32,
        slack: u32,
        slack_on_curve: u32,
        /// Where the windows start, from the word `first_cut` on.
        cuts: Range,
        first_cut: u32,
        /// See `Grid`.
        grid: Range,
        max_workgroups: u32,
    }
}

/// `UPS_LAYOUT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Whole,
    Rows,
    Bounded,
}

/// What a sort works on, whichever kernels it takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) key_words: u32,
    pub(crate) float: bool,
    pub(crate) key_stride: u32,
    pub(crate) value_words: u32,
    pub(crate) layout: Layout,
    /// Whether the GPU chooses between digits and buckets.
    pub(crate) has_choice: bool,
}

/// A kernel that imports `keys.wgsl`.
pub(crate) fn with_keys(file: File, entry: &'static str, words: u32) -> Variant {
    Variant::new(file, entry)
        .choose(if words == 1 { core::key::NARROW } else { core::key::WIDE })
        .params::<KeyParams>()
        .constant("UPS_KEY_WORDS", words)
}

impl Kernel {
    fn scaled(self, shape: Shape) -> Shape {
        Shape { items: (shape.items / self.key_words).max(1), ..shape }
    }

    /// The narrowest local sort that holds `len` elements, or else the widest.
    pub(crate) fn local_shape(self, len: u32, profile: &Profile) -> Shape {
        let widest = self.scaled(profile.tuning::<SortTuning>().sort_local);
        let narrow = self.scaled(Shape { threads: THREADS, items: 4 });
        if len <= narrow.tile() && narrow.tile() < widest.tile() { narrow } else { widest }
    }

    /// The Onesweep tile for `len` elements.
    pub(crate) fn tile_shape(self, len: u32, profile: &Profile) -> Shape {
        let tuning: SortTuning = profile.tuning();
        let has_values = self.value_words > 0 || self.key_stride > self.key_words;
        self.scaled(match len {
            _ if len <= tuning.sort_narrow_up_to => tuning.sort_narrow,
            _ if len >= tuning.sort_wide_from && has_values => tuning.sort_wide,
            _ => tuning.sort,
        })
    }

    /// The tiles of `finish.wgsl`, the smallest first.
    pub(crate) fn window_shapes(self, profile: &Profile) -> Vec<Shape> {
        let SortTuning { window_narrow, window, window_doublings, .. } = profile.tuning();
        let wider = (0..=window_doublings)
            .map(|times| Shape { threads: window.threads << times, ..window });
        [window_narrow].into_iter().chain(wider).map(|shape| self.scaled(shape)).collect()
    }

    fn variant(self, file: File, entry: &'static str) -> Variant {
        with_keys(file, entry, self.key_words).params::<SortParams>()
    }

    fn reading_keys(
        self,
        file: File,
        entry: &'static str,
        shape: Shape,
        profile: &Profile,
    ) -> Variant {
        self.variant(file, entry)
            .shape(shape)
            .specialize("UPS_HAS_FLOAT_KEYS", self.float)
            .specialize("UPS_KEY_STRIDE", self.key_stride)
            .unchecked(profile)
    }

    /// `ups_count_batches` and `ups_sort_local`.
    pub(crate) fn local(self, shape: Shape, profile: &Profile) -> [Variant; 2] {
        ["ups_count_batches", "ups_sort_local"].map(|entry| {
            let variant = self
                .reading_keys(sort::LOCAL, entry, shape, profile)
                .specialize("UPS_PAYLOAD_WORDS", self.value_words)
                .specialize("UPS_MAY_BE_IN_PLACE", true);
            match self.layout {
                Layout::Bounded => {
                    variant.choose(sort::short::LISTED).constant("UPS_CLASSES", CLASSES)
                }
                Layout::Whole | Layout::Rows => variant.choose(sort::short::ROWS),
            }
        })
    }

    /// The kernels of `classify.wgsl`, in their order.
    pub(crate) fn classifications() -> [Variant; 3] {
        ["ups_clear_classes", "ups_count_classes", "ups_list_classes"].map(|entry| {
            let variant = Variant::new(sort::CLASSIFY, entry).params::<KeyParams>();
            variant.params::<SortParams>().shape(CLASSIFY).constant("UPS_CLASSES", CLASSES)
        })
    }

    /// `ups_clear_state` and `ups_list_long_segments`.
    pub(crate) fn preparations(self, tile: Shape) -> [Variant; 2] {
        ["ups_clear_state", "ups_list_long_segments"].map(|entry| {
            let variant = self.variant(sort::PREPARE, entry).constant("UPS_THREADS", THREADS);
            Self { has_choice: false, ..self }.with_state(variant, tile)
        })
    }

    pub(crate) fn histogram(self, tile: Shape, profile: &Profile) -> Variant {
        let shape = self.scaled(profile.tuning::<SortTuning>().histogram);
        let variant = self.reading_keys(sort::HISTOGRAM, "ups_histogram", shape, profile);
        self.with_state(variant, tile)
            .specialize("UPS_LAYOUT", self.layout as u32)
            .subgroups(profile)
    }

    pub(crate) fn onesweep(self, tile: Shape, profile: &Profile) -> Variant {
        let tuning: SortTuning = profile.tuning();
        let variant = self.reading_keys(sort::ONESWEEP, "ups_onesweep", tile, profile);
        let variant = self
            .with_state(variant, tile)
            .subgroups(profile)
            .bounded_wait(profile)
            .specialize("UPS_LAYOUT", self.layout as u32)
            .constant("UPS_STRIDE", tuning.look_back_stride)
            .specialize("UPS_PAYLOAD_WORDS", self.value_words);
        match profile.path == Path::Tuned && tuning.orderly_atomics {
            true => variant.choose(workgroup::groups::BALLOTS).choose(workgroup::ties::CHECKED),
            false => variant,
        }
    }

    /// It takes the tiles of `onesweep`.
    pub(crate) fn partition(self, tile: Shape, profile: &Profile) -> Variant {
        let threads = profile.tuning::<SortTuning>().partition_threads;
        let shape = Shape { threads, items: tile.tile().div_ceil(threads) };
        let variant = self.reading_keys(sort::PARTITION, "ups_partition", shape, profile);
        self.with_state(variant, tile).subgroups(profile).specialize("UPS_PAYLOAD_WORDS", 0u32)
    }

    /// The only kernel of a sort that reads the caller's count, if it has a choice.
    pub(crate) fn choose(self, sample: Shape, tile: Shape, profile: &Profile) -> Variant {
        let variant = self.reading_keys(sort::CHOOSE, "ups_choose", sample, profile);
        Self { has_choice: false, ..self }.with_state(variant, tile)
    }

    pub(crate) fn cut(self, tile: Shape, profile: &Profile) -> Variant {
        let variant = self.reading_keys(sort::CUT, "ups_cut", CUT, profile);
        self.with_state(variant, tile).widen(vec!["ups_choice".into()])
    }

    pub(crate) fn finish(self, window: Shape, is_in_place: bool, profile: &Profile) -> Variant {
        let bins = window.tile() * profile.tuning::<SortTuning>().bins_per_key;
        self.reading_keys(sort::FINISH, "ups_finish", window, profile)
            .constant("UPS_CELL_BITS", CELL_BITS)
            .widen(["ups_source_keys", "ups_source_values"].map(String::from).into())
            .subgroups(profile)
            .constant(
                "UPS_CHUNK_BITS",
                if profile.path == Path::Tuned && profile.min_lanes >= 32 && window.threads >= 256 {
                    8
                } else {
                    7
                },
            )
            .constant("UPS_BIN_BITS", bins.next_power_of_two().ilog2())
            .specialize("UPS_PAYLOAD_WORDS", self.value_words)
            .specialize("UPS_IS_IN_PLACE", is_in_place)
    }

    fn with_choice(self, len: u32, profile: &Profile) -> [Variant; 5] {
        let tile = self.tile_shape(len, profile);
        [
            self.choose(profile.tuning::<SortTuning>().sample, tile, profile),
            self.histogram(tile, profile),
            self.onesweep(tile, profile),
            self.cut(tile, profile),
            self.finish(self.window_shapes(profile)[1], len > 1, profile),
        ]
    }

    fn with_digits(self, variant: Variant) -> Variant {
        variant
            .choose(if self.has_choice { sort::route::CHOSEN } else { sort::route::DIGITS })
            .constant("UPS_DIGIT_BITS", DIGIT_BITS)
            .constant("UPS_CELL_BITS", CELL_BITS)
    }

    fn with_state(self, variant: Variant, tile: Shape) -> Variant {
        self.with_digits(variant)
            .constant("UPS_SWEEP_TILE", tile.tile())
            .constant("UPS_HEADER_WORDS", HEADER_WORDS)
    }
}

/// Each kernel with each key width, layout and tile shape. The kinds of key and value, which are
/// only `override`s, take turns.
pub(crate) fn variants(profile: &Profile) -> Vec<Variant> {
    let mut variants = Vec::new();
    for key_words in [1, 2] {
        let (key_stride, layout) = (key_words, Layout::Whole);
        let keys = Kernel {
            key_words,
            float: false,
            key_stride,
            value_words: 0,
            layout,
            has_choice: false,
        };
        for kernel in [
            keys,
            Kernel { float: true, value_words: 1, ..keys },
            Kernel { value_words: 3, layout: Layout::Rows, ..keys },
            Kernel { key_stride: key_words + 2, layout: Layout::Bounded, ..keys },
        ] {
            for len in [1, 1 << 20, 1 << 29] {
                let tile = kernel.tile_shape(len, profile);
                variants.extend(kernel.local(kernel.local_shape(len, profile), profile));
                variants.extend(kernel.preparations(tile));
                variants.extend(Kernel::classifications());
                variants.extend([kernel.histogram(tile, profile), kernel.onesweep(tile, profile)]);
                if kernel.layout == Layout::Whole {
                    variants
                        .extend(Kernel { has_choice: true, ..kernel }.with_choice(len, profile));
                }
            }
        }
        let records =
            Kernel { key_stride: key_words + 2, value_words: 3, has_choice: true, ..keys };
        variants.extend(records.with_choice(1 << 20, profile));
    }
    variants
}
