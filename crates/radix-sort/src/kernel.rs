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
/// The words of the state that one workgroup clears.
pub(crate) const CLEAR: Shape = Shape { threads: THREADS, items: 8 };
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
        /// See `state.wgsl`, and `device/status.wgsl` with `cut_table.wgsl`.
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
        /// Whether this dispatch stands in for `partition.wgsl`, and so works only if the keys include a NaN or -0.
        is_for_ties: u32,
        /// See `choice.wgsl`. It is read by the first name, and written by the second.
        choice: Range,
        new_choice: Range,
        forced_route: u32,
        /// Where the first run takes its sample. See `choose.wgsl`.
        sample_seed: u32,
        /// See `buckets.rs`.
        count_left_to_digits: u32,
        window_tile: u32,
        slack: u32,
        slack_on_curve: u32,
        long_window_workgroups: u32,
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

/// The buckets that the GPU may take instead of sweeping every digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    None,
    /// The values of the highest digit that varies, if the histogram finds them even. See `work.wgsl`.
    TopDigit,
    /// The two highest of four digits, if a sample of the keys finds them even. See `count_and_choose.wgsl`.
    TopBits,
    /// Two digits of the keys or of a curve, if a sample that is taken first finds them even. See `choose.wgsl`.
    Sampled,
}

/// What a sort works on, whichever kernels it takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub(crate) key_words: u32,
    pub(crate) float: bool,
    /// Whether those floats compare as numbers.
    pub(crate) numeric: bool,
    pub(crate) key_stride: u32,
    pub(crate) value_words: u32,
    /// Whether the keys have no values, and no bits that do not count. Equal ones then cannot be told apart,
    /// except for zeros and NaNs in numeric order.
    pub(crate) is_bare: bool,
    pub(crate) layout: Layout,
    pub(crate) shortcut: Shortcut,
}

/// A kernel that imports `elements.wgsl`.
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
        let half = match widest.threads > THREADS {
            true => Shape { threads: widest.threads / 2, ..widest },
            false => Shape { items: widest.items / 2, ..widest },
        };
        let holds = |it: &Shape| (len..widest.tile()).contains(&it.tile());
        [narrow, half].into_iter().find(holds).unwrap_or(widest)
    }

    /// The Onesweep tile for `len` elements.
    pub(crate) fn tile_shape(self, len: u32, profile: &Profile) -> Shape {
        let tuning: SortTuning = profile.tuning();
        let has_values = self.value_words > 0 || self.key_stride > self.key_words;
        let is_sampled = self.shortcut == Shortcut::Sampled && len >= tuning.sampled_from;
        self.scaled(match len {
            _ if is_sampled && has_values => tuning.sampled_pairs,
            _ if is_sampled => tuning.sampled_keys,
            _ if len <= tuning.sort_narrow_up_to => tuning.sort_narrow,
            _ if len >= tuning.sort_wide_from && has_values => tuning.sort_wide,
            _ if self.shortcut == Shortcut::TopDigit => tuning.top_digit_sort,
            _ if self.numeric && has_values => tuning.numeric_pairs,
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
            .specialize("UPS_HAS_NUMERIC_KEYS", self.numeric)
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
                    let stage = 4 * shape.tile() * self.key_words;
                    let has_room = stage < profile.limits.max_compute_workgroup_storage_size;
                    let batch =
                        if has_room { sort::batch::BROADCAST } else { sort::batch::EACH_THREAD };
                    variant
                        .choose(sort::short::LISTED)
                        .choose(batch)
                        .constant("UPS_CLASSES", CLASSES)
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
            let variant = self.variant(sort::PREPARE, entry).shape(CLEAR);
            Self { shortcut: Shortcut::None, ..self }.with_state(variant, tile)
        })
    }

    /// An equal part of the sweep's `tile`, so that few loads are padding.
    pub(crate) fn histogram_shape(self, tile: Shape, profile: &Profile) -> Shape {
        let most = self.scaled(profile.tuning::<SortTuning>().histogram);
        let part = tile.tile().div_ceil(tile.tile().div_ceil(most.tile()));
        Shape { items: part.div_ceil(most.threads), ..most }
    }

    pub(crate) fn histogram(self, tile: Shape, profile: &Profile) -> Variant {
        let shape = self.histogram_shape(tile, profile);
        let (file, entry) = match self.shortcut {
            Shortcut::TopBits => (sort::COUNT_AND_CHOOSE, "ups_count_and_choose"),
            _ => (sort::HISTOGRAM, "ups_histogram"),
        };
        let variant = self.reading_keys(file, entry, shape, profile);
        self.with_state(variant, tile)
            .specialize("UPS_LAYOUT", self.layout as u32)
            .subgroups(profile)
    }

    pub(crate) fn onesweep(self, tile: Shape, profile: &Profile) -> Variant {
        let variant = self.reading_keys(sort::ONESWEEP, "ups_onesweep", tile, profile);
        ranking(self.with_state(variant, tile).subgroups(profile), profile)
            .specialize("UPS_LAYOUT", self.layout as u32)
            .constant("UPS_STRIDE", profile.tuning::<SortTuning>().look_back_stride)
            .constant("UPS_CUTTERS", CUT.threads.min(tile.threads))
            .specialize("UPS_HAS_LATE_SAMPLE", self.shortcut == Shortcut::TopBits)
            .specialize("UPS_PAYLOAD_WORDS", self.value_words)
    }

    /// It takes the tiles of `onesweep`.
    pub(crate) fn partition(self, tile: Shape, profile: &Profile) -> Variant {
        let threads =
            (profile.tuning::<SortTuning>().partition_threads / self.key_words).max(THREADS);
        let shape = Shape { threads, items: tile.tile().div_ceil(threads) };
        let variant = self.reading_keys(sort::PARTITION, "ups_partition", shape, profile);
        self.with_state(variant, tile).subgroups(profile).specialize("UPS_PAYLOAD_WORDS", 0u32)
    }

    pub(crate) fn choose(self, tile: Shape, profile: &Profile) -> Variant {
        let sample = profile.tuning::<SortTuning>().sample;
        let variant = self.reading_keys(sort::CHOOSE, "ups_choose_by_sample", sample, profile);
        self.with_state(variant, tile).choose(sort::route::DIGITS)
    }

    pub(crate) fn cut(self, tile: Shape, profile: &Profile) -> Variant {
        let variant = self.reading_keys(sort::CUT, "ups_cut", CUT, profile);
        self.with_state(variant, tile)
            .constant("UPS_CUTTERS", CUT.threads)
            .widen(vec!["ups_choice".into()])
    }

    pub(crate) fn finish(
        self,
        tile: Shape,
        window: Shape,
        is_in_place: bool,
        profile: &Profile,
    ) -> Variant {
        let swaps = self.is_bare && self.key_words == 1;
        // The top digit is taken only for keys without ties, which both orders of floats sort alike.
        let kernel = Self { numeric: self.numeric && self.shortcut != Shortcut::TopDigit, ..self };
        let variant = self
            .with_state(kernel.reading_keys(sort::FINISH, "ups_finish", window, profile), tile)
            .subgroups(profile)
            .choose(if swaps { sort::settle::SWAPS } else { sort::settle::RANKS })
            .constant("UPS_BIN_BITS", window.tile().next_power_of_two().ilog2())
            .specialize("UPS_PAYLOAD_WORDS", self.value_words)
            .specialize("UPS_IS_IN_PLACE", is_in_place);
        if self.shortcut == Shortcut::TopDigit {
            return variant.choose(sort::windows::TOP_DIGIT);
        }
        variant.choose(sort::route::CHOSEN).choose(sort::windows::SAMPLED)
    }

    pub(crate) fn long_windows(self, tile: Shape, is_in_place: bool, profile: &Profile) -> Variant {
        let SortTuning { long_window: chunk, long_window_bits, .. } = profile.tuning();
        let variant = self.reading_keys(sort::LONG_WINDOW, "ups_sort_long_windows", chunk, profile);
        ranking(self.with_state(variant, tile).subgroups(profile), profile)
            .choose(sort::route::CHOSEN)
            .constant("UPS_CHUNK_BITS", long_window_bits.min(chunk.threads.ilog2()))
            .specialize("UPS_PAYLOAD_WORDS", self.value_words)
            .specialize("UPS_IS_IN_PLACE", is_in_place)
    }

    fn with_state(self, variant: Variant, tile: Shape) -> Variant {
        let is_sampled = self.shortcut == Shortcut::Sampled;
        variant
            .choose(if is_sampled { sort::route::CHOSEN } else { sort::route::DIGITS })
            .constant("UPS_SWEEP_TILE", tile.tile())
            .constant("UPS_DIGIT_BITS", DIGIT_BITS)
            .constant("UPS_CELL_BITS", CELL_BITS)
            .constant("UPS_HEADER_WORDS", HEADER_WORDS)
            .specialize("UPS_MAY_FINISH_TOP_DIGIT", self.shortcut == Shortcut::TopDigit)
    }
}

/// For a kernel that has its subgroups, and imports `workgroup/rank.wgsl`.
fn ranking(variant: Variant, profile: &Profile) -> Variant {
    let variant = variant.bounded_wait(profile);
    match profile.path == Path::Tuned && profile.tuning::<SortTuning>().orderly_atomics {
        true => variant.choose(workgroup::groups::BALLOTS).choose(workgroup::ties::CHECKED),
        false => variant,
    }
}
