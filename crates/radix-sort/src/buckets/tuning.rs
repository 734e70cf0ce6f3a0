//! The tiles and the thresholds of the bucket routes, for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// When the bucket routes are offered, and their tiles. For keys of two words, a shape's items are halved.
    pub struct BucketTuning from table {
        /// Whether any sort may take a bucket route.
        has_buckets: bool,
        /// The shortest input that may take the route by the top digit.
        top_digit_from: u32,
        /// The tile of Onesweep's passes where that route is offered, unless the input takes a narrow or a wide one.
        top_digit_sort: Shape,
        /// The shortest input of four digits whose route is chosen from a sample. Below it, the idle dispatches would
        /// cost clustered keys more than even keys gain.
        sampled_from: u32,
        /// The shortest input of more than four digits whose route is chosen from a sample.
        wide_sampled_from: u32,
        /// The tile of Onesweep's passes on the sampled routes, for keys without values.
        sampled_keys: Shape,
        /// The most workgroups that share the histogram beside the sampler. The sampler's registers and workgroup
        /// memory let fewer of them run at once than in plain Onesweep.
        sampled_histogram_workgroups: u32 in 1..,
        /// The number of keys in the sample, which is rounded up to the histogram's threads. A sample of half the
        /// length misses buckets that are twice as long.
        sample_len: u32 in 1..=8192,
        /// For tests: zero, or the number in `choice.wgsl` of the route to take whatever the sample says.
        forced_route: u32 in 0..=2,
        /// For tests: zero for a sample at random positions, or else the seed of its positions.
        sample_seed: u32,
        /// The usual tile of a bucket group. It needs at least 128 threads and 512 elements.
        group: Shape,
        /// A smaller tile for the groups of short inputs.
        group_narrow: Shape,
        /// How often the threads of `group` may be doubled for long buckets, as far as workgroup memory allows.
        group_doublings: u32 in 0..=2,
        /// The chunk in which a workgroup sorts a group that has outgrown its tile.
        long_group: Shape,
        /// The width of a digit in that sort. Without ballots, eight bits would need 16 KiB of counters.
        long_group_bits: u32 in 1..=8,
    }
}

const PORTABLE: BucketTuning = BucketTuning {
    has_buckets: true,
    top_digit_from: 1 << 16,
    top_digit_sort: shape(128, 24),
    sampled_from: 3 << 22,
    wide_sampled_from: 1 << 19,
    // Keys without values leave registers for more items than pairs do.
    sampled_keys: shape(128, 28),
    sampled_histogram_workgroups: 768,
    // This is the longest sample whose tables fit 16 KiB beside the histogram's scan.
    sample_len: 3584,
    forced_route: 0,
    sample_seed: 0,
    group: shape(256, 12),
    group_narrow: shape(256, 4),
    group_doublings: 0,
    long_group: shape(256, 4),
    long_group_bits: 7,
};

/// These values were measured on an H100.
const NVIDIA: BucketTuning = BucketTuning {
    top_digit_from: 1 << 15,
    // With fewer items than the plain tile, this one compiles sooner, and it is slightly faster at these lengths.
    top_digit_sort: shape(512, 16),
    // From here on, a value of the top digit outgrows the largest tile of a group.
    sampled_from: 2_300_000,
    wide_sampled_from: 2_000_000,
    sampled_keys: shape(256, 22),
    // Together with the sampler, that makes two workgroups for each of the 132 multiprocessors.
    sampled_histogram_workgroups: 263,
    sample_len: 4096,
    group: shape(256, 10),
    group_doublings: 2,
    long_group: shape(1024, 4),
    long_group_bits: 8,
    ..PORTABLE
};

fn table(class: Class) -> BucketTuning {
    // The classes that nobody has measured keep the tile of their plain passes.
    let with_tile = |tile| BucketTuning { top_digit_sort: tile, sampled_keys: tile, ..PORTABLE };
    match class {
        Class::Portable | Class::Lanes4 => PORTABLE,
        // FXC needs about 8 s to compile `sort_group.wgsl`, even with few items.
        Class::PortableSmall => BucketTuning { has_buckets: false, ..with_tile(shape(128, 6)) },
        Class::Nvidia => NVIDIA,
        // The larger tiles do not fit 32 KiB of workgroup memory.
        Class::Nvidia32KiB => BucketTuning {
            top_digit_sort: shape(256, 22),
            group_doublings: 1,
            long_group: shape(512, 4),
            ..NVIDIA
        },
        Class::Amd => with_tile(shape(512, 7)),
        Class::Apple | Class::Lanes8 => with_tile(shape(256, 16)),
        // Intel's GPUs have few registers for each thread.
        Class::Intel => {
            BucketTuning { group: shape(256, 6), sample_len: 2048, ..with_tile(shape(128, 8)) }
        }
    }
}
