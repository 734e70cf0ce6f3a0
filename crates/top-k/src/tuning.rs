//! Top-k's tiles and thresholds for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of top-k and of sampling. The tiles are for keys of up to 32 bits, and 64-bit keys get half the
    /// items. The kernels go without wgpu's runtime checks, which saves 5 to 17% of their time on an H100.
    pub struct TopKTuning from table {
        /// The tile in which short lines are ranked by a merge sort.
        pick_short: Shape,
        /// The largest tile in which teams of threads sort short lines and short rows of logits. Its items are a
        /// power of two. A line with more candidates than this takes a radix select.
        pick_sorted: Shape,
        /// A line with more candidates than this is sorted by a team only for several quantiles, because one radix
        /// select is faster.
        pick_sorted_up_to: u32,
        /// More quantiles of long lines than this are read from a sorted copy of the input, instead of taking a
        /// radix select each. The limit is three times as high for 16-bit keys, which are sorted as whole words.
        selected_quantiles: u32,
        /// The tile of a radix select. It needs at least 256 threads, which scan the histogram, and 1, 2, 4 or 8
        /// items, so that a thread's items lie in one group.
        pick: Shape,
        /// The tile of a radix select over long lines, and of sampling. It has the same limits as `pick`.
        pick_wide: Shape,
        /// The fewest candidates in a line for which the select takes `pick_wide` instead of `pick`.
        pick_wide_from: u32,
        /// A line with up to this many candidates takes one workgroup, since chunks cost several more dispatches. A
        /// longer line is cut into chunks, unless there are enough lines to fill the device.
        pick_alone_up_to: u32 in 1..,
        /// The number of workgroups that fills the device.
        pick_workgroups: u32 in 1..,
        /// Short lines get another level of group maxima only if they have more than this many keys between them.
        /// With fewer, the level's dispatches cost more than they save.
        level_above: u32,
        /// A line longer than this gets another level even if it is the only line. The groups are also kept small
        /// enough, where possible, to leave no more candidates than this.
        group_candidates: u32,
        /// The fewest logits in a row for which sampling takes `pick_wide` instead of `pick`.
        sample_wide_from: u32,
        /// The chunk of a row of logits that one workgroup cuts into buckets. It needs at least 256 threads, and a
        /// power of two of at least 2,048 logits.
        sample_chunk: Shape,
        /// The tile of the select within a bucket. It has the same limits as `pick`.
        sample_bucket: Shape,
        /// A row with up to this many logits is never cut into buckets, which costs two more dispatches.
        sample_alone_up_to: u32,
        /// Longer rows are cut into buckets if there are at most this many. More rows fill the device by themselves.
        sample_spread_rows: u32,
    }
}

const PORTABLE: TopKTuning = TopKTuning {
    pick_short: shape(256, 4),
    pick_sorted: shape(192, 16),
    pick_sorted_up_to: 1 << 10,
    selected_quantiles: 4,
    pick: shape(256, 8),
    pick_wide: shape(256, 8),
    pick_wide_from: u32::MAX,
    pick_alone_up_to: 1 << 14,
    // Six workgroups for each of an H100's 132 multiprocessors.
    pick_workgroups: 792,
    level_above: 1 << 18,
    group_candidates: 1 << 12,
    sample_wide_from: u32::MAX,
    sample_chunk: shape(256, 8),
    sample_bucket: shape(256, 8),
    sample_alone_up_to: 1 << 13,
    sample_spread_rows: 256,
};

fn table(class: Class) -> TopKTuning {
    match class {
        // Fewer items keep FXC's compile time short, and fit Intel's registers.
        Class::PortableSmall | Class::Intel => TopKTuning {
            pick_sorted: shape(256, 8),
            pick: shape(256, 4),
            pick_wide: shape(256, 2),
            sample_bucket: shape(256, 2),
            ..PORTABLE
        },
        // The tiles and the thresholds for levels were the fastest overall of those measured on an H100. A
        // workgroup of 1,024 threads gets through a longer line by itself, and two of them fill a multiprocessor.
        Class::Nvidia | Class::Nvidia32KiB => TopKTuning {
            pick_short: shape(1024, 2),
            pick_sorted: shape(256, 16),
            pick_wide: shape(1024, 8),
            pick_wide_from: 1 << 12,
            pick_alone_up_to: 1 << 15,
            pick_workgroups: 264,
            level_above: 1 << 19,
            group_candidates: 1 << 13,
            sample_wide_from: 1 << 15,
            sample_chunk: shape(512, 8),
            sample_bucket: shape(512, 8),
            ..PORTABLE
        },
        _ => PORTABLE,
    }
}
