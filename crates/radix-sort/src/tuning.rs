//! The sort's tiles for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// Kernels scale a shape down for keys of two words.
    pub struct SortTuning from table {
        /// Onesweep's tiles.
        sort: Shape,
        /// The tiles in place of `sort` for floats in numeric order with values, which need more registers.
        numeric_pairs: Shape,
        /// Those for long inputs with values, where longer runs of stores pay.
        sort_wide: Shape,
        /// The shortest input that takes `sort_wide`.
        sort_wide_from: u32,
        /// Those for inputs too short to fill the device with the others.
        sort_narrow: Shape,
        /// The longest input that takes `sort_narrow`.
        sort_narrow_up_to: u32,
        /// The most that one workgroup sorts by itself, with at most 32 items.
        sort_local: Shape,
        /// The largest tile of the histogram, which needs 256 threads or more.
        histogram: Shape,
        /// The most workgroups that share the histogram of one input.
        histogram_workgroups: u32 in 1..,
        /// Whether the lanes of an atomic in workgroup memory usually go in order. The tuned path then
        /// ranks by atomics alone, and checks the outcome. Either answer is correct on every device.
        orderly_atomics: bool,
        /// How many earlier tiles a tile asks about at once.
        look_back_stride: u32 in 1..,
        /// The threads of the first pass over bare keys.
        partition_threads: u32 in 256..,
        /// The fewest bare floats in numeric order that take that pass. Whether it may run is known only on the
        /// GPU, so it costs them an idle dispatch.
        numeric_partition_from: u32,
        /// Whether any input may take buckets.
        has_buckets: bool,
        /// The shortest input whose buckets may be the values of its top digit.
        top_digit_from: u32,
        /// Onesweep's tiles for those that are too long for `sort_narrow`.
        top_digit_sort: Shape,
        /// The shortest of 32-bit integers whose buckets may be its top bits, by a sample beside the histogram.
        top_bits_from: u32,
        /// The most workgroups that share that histogram, of which fewer fit a device.
        top_bits_workgroups: u32 in 1..,
        /// The shortest of four digits whose buckets are chosen from a sample before that.
        sampled_from: u32,
        /// The same for more digits. Below either, the choice would cost clustered keys more than 15%.
        wide_sampled_from: u32,
        /// Onesweep's tiles from `sampled_from` on, where a sweep needs more registers for the curve.
        sampled_keys: Shape,
        /// The same with values.
        sampled_pairs: Shape,
        /// The sample, which needs 256 threads or more.
        sample: Shape,
        /// Zero, or the route of `choice.wgsl` to take whatever the sample says.
        forced_route: u32 in 0..=2,
        /// Zero for a sample at random places, or else the seed of its places, so that tests can repeat.
        sample_seed: u32,
        /// The tile of a window of buckets, which needs 128 threads or more, and 512 elements.
        window: Shape,
        /// A smaller one for the buckets of short inputs.
        window_narrow: Shape,
        /// How often the threads of `window` may be doubled, for long buckets.
        window_doublings: u32 in 0..=2,
        /// The chunks in which a workgroup sorts a window that outgrows its tile.
        long_window: Shape,
        /// The bits in a digit of such a window. Eight need 16 KiB of counters without ballots.
        long_window_bits: u32 in 1..=8,
        /// From this many workgroups on, launching the idle ones can cost more than an indirect dispatch.
        indirect_from: u32,
    }
}

const PORTABLE: SortTuning = SortTuning {
    sort: shape(128, 24), // 2^24 pairs: 871. More threads' counters do not fit 16 KiB.
    numeric_pairs: shape(128, 24),
    sort_wide: shape(128, 24),
    sort_wide_from: u32::MAX,
    sort_narrow: shape(128, 24),
    sort_narrow_up_to: 0,
    sort_local: shape(256, 16), // 2^12 pairs: 52
    histogram: shape(256, 16),
    histogram_workgroups: 768,
    orderly_atomics: false,
    look_back_stride: 4,
    partition_threads: 256,
    numeric_partition_from: 0,
    has_buckets: true,
    top_digit_from: 1 << 16,
    top_digit_sort: shape(128, 24),
    top_bits_from: u32::MAX,
    top_bits_workgroups: 768,
    sampled_from: 3 << 22, // At 2^23, even pairs would gain 20% and equal ones lose 17%.
    wide_sampled_from: 1 << 19,
    sampled_keys: shape(128, 28),  // 2^24 keys: 471; 128x24: 498
    sampled_pairs: shape(128, 24), // With 28, Polaris runs one wave.
    sample: shape(256, 16),        // 256x8 takes 6 less, and misses buckets twice as long
    forced_route: 0,
    sample_seed: 0,
    window: shape(256, 12),
    window_narrow: shape(256, 4),
    window_doublings: 0,
    long_window: shape(256, 4),
    long_window_bits: 7,
    indirect_from: 4096,
};

const NVIDIA: SortTuning = SortTuning {
    sort: shape(256, 22),          // 2^24 keys: 446; 512x22: 471
    numeric_pairs: shape(256, 20), // argsort of 2^22: 195; 256x22: 226
    sort_wide: shape(512, 22),     // 2^26 pairs: 2,334; 384x28: 2,409; 256x22: 2,547
    sort_wide_from: 1 << 23,       // 2^23 pairs: 369; with `sort`: 376
    sort_narrow: shape(256, 12),   // 2^18 pairs: 54; with `sort`: 57
    sort_narrow_up_to: 1 << 19,    // 2^19 keys: 57; with `sort`: 56
    sort_local: shape(1024, 4),    // 2^12 pairs: 34
    histogram: shape(512, 16),
    histogram_workgroups: 396, // 2^24 64-bit keys: 1,546; 264: 1,640
    orderly_atomics: true,     // 2^24 keys: 446; by ballots: 520
    look_back_stride: 4,       // 2^24 keys: 446; 1: 500
    partition_threads: 512,    // 2^24 keys: 9 less than with 256
    numeric_partition_from: 1 << 19,
    has_buckets: true,
    top_digit_from: 1 << 15,
    top_digit_sort: shape(512, 16), // 2^20 pairs: 57, and 0.44 s cold; with `sort`: 60, and 0.55
    top_bits_from: 2_300_000,       // Where the top digit ends. 2^22 keys: 119, or 138 without
    top_bits_workgroups: 263,       // argsort of 2^22: 178; 396: 180
    sampled_from: 3 << 22,          // At 2^23, normal floats would gain 8%, and other keys pay.
    wide_sampled_from: 1 << 22,
    sampled_keys: shape(256, 22), // 2^24 keys: 370; 256x20: 376; 512x11: 373
    sampled_pairs: shape(512, 22),
    sample: shape(1024, 4),
    forced_route: 0,
    sample_seed: 0,
    window: shape(256, 10), // 2^24 keys: 370; 256x11: 384
    window_narrow: shape(256, 4),
    window_doublings: 2,
    long_window: shape(1024, 4),
    long_window_bits: 8,
    indirect_from: 4096,
};

fn table(class: Class) -> SortTuning {
    match class {
        Class::Portable | Class::Lanes4 => PORTABLE,
        Class::PortableSmall => SortTuning {
            sort: shape(128, 6), // 2^24 pairs: 1,868; 128x8: 1,513; 128x12: 1,136
            numeric_pairs: shape(128, 6),
            sort_narrow: shape(128, 6),
            top_digit_sort: shape(128, 6),
            sort_local: shape(256, 8),
            look_back_stride: 2,
            // FXC takes 8 s over `finish.wgsl`, even with 6 items.
            has_buckets: false,
            ..PORTABLE
        },
        Class::Nvidia => NVIDIA,
        Class::Nvidia32KiB => SortTuning {
            sort_wide_from: u32::MAX, // 2^26 pairs: 2,542; with a `sort_wide` of 384x20 or 512x15: 2,715
            top_digit_sort: NVIDIA.sort,
            sampled_pairs: shape(256, 20), // argsort of 2^22: 188; 256x22: 201
            window_doublings: 1,
            long_window: shape(512, 4),
            ..NVIDIA
        },
        // Unmeasured: the next three take the shapes of GPUSorting for RDNA, of forge-sort and of
        // Fuchsia, and a local sort that leaves room in the registers (`cargo xtask shader-stats`).
        Class::Amd => SortTuning {
            sort: shape(512, 7),
            numeric_pairs: shape(512, 5),
            sort_wide: shape(512, 5),
            sort_wide_from: 0,
            top_digit_sort: shape(512, 7),
            sampled_keys: shape(512, 7),
            sampled_pairs: shape(512, 5),
            sort_local: shape(512, 8),
            ..PORTABLE
        },
        // With 8 lanes, these are as many threads as leave room for every subgroup's counters.
        Class::Apple | Class::Lanes8 => SortTuning {
            sort: shape(256, 16),
            numeric_pairs: shape(256, 16),
            top_digit_sort: shape(256, 16),
            sampled_keys: shape(256, 16),
            sampled_pairs: shape(256, 16),
            ..PORTABLE
        },
        Class::Intel => SortTuning {
            sort: shape(128, 8),
            numeric_pairs: shape(128, 8),
            top_digit_sort: shape(128, 8),
            sampled_keys: shape(128, 8),
            sampled_pairs: shape(128, 8),
            sort_narrow: shape(128, 8),
            window: shape(256, 6),
            sample: shape(256, 8),
            sort_local: shape(256, 8),
            ..PORTABLE
        },
    }
}
