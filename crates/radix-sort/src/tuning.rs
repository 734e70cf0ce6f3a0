//! The tiles of the local sort and of Onesweep, for each class of device. The bucket routes have a tuning of their own.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tiles and the switches of the plain sort. For keys of two words, a shape's items are halved.
    pub struct SortTuning from table {
        /// The usual tile of Onesweep's passes. A longer tile stores longer runs of each digit value, which is what
        /// limits a pass, but it needs more registers and workgroup memory.
        sort: Shape,
        /// The tile in place of `sort` for floats in numeric order with values, which need more registers.
        numeric_pairs: Shape,
        /// The tile for long inputs with values, which gain most from long runs.
        sort_wide: Shape,
        /// The shortest input that takes `sort_wide`.
        sort_wide_from: u32,
        /// The tile for inputs that are too short to fill the device with the usual one.
        sort_narrow: Shape,
        /// The longest input that takes `sort_narrow`.
        sort_narrow_up_to: u32,
        /// The largest tile of the local sort, which also bounds its other tiles. Longer lines take Onesweep.
        sort_local: Shape,
        /// The usual tile of the local sort, whose threads are doubled for longer lines. Odd items are best.
        local_narrow: Shape,
        /// The tile for short rows in an input that leaves most of the device idle. Its threads may be doubled once.
        few_rows: Shape,
        /// The most elements, in all rows together, that take `few_rows`.
        few_rows_up_to: u32,
        /// The tile for the caller's segments that take only a few threads each.
        tiny_segments: Shape,
        /// The tile for the caller's other segments. Longer ones take Onesweep.
        short_segments: Shape,
        /// The fewest words in a value for which an argsort and one gather are faster than moving it in the sort.
        gathers_from: u32 in 2..,
        /// The largest tile of the histogram. It needs a thread for each of a digit's 256 values.
        histogram: Shape,
        /// The most workgroups that share the histogram of a whole input. Each ends with an atomic for every digit
        /// value, so there should be no more than it takes to fill the device.
        histogram_workgroups: u32 in 1..,
        /// Whether the device usually runs the lanes of an atomic in workgroup memory in order. The tuned path then
        /// ranks by atomics alone and checks the outcome, which is faster than ballots. Both answers give the right
        /// result on every device.
        orderly_atomics: bool,
        /// How many earlier tiles' statuses the look-back loads at once, to save memory round trips.
        look_back_stride: u32 in 1..,
        /// The threads of the unordered first pass, which needs few registers and gains from more threads.
        unordered_pass_threads: u32 in 256..,
        /// The fewest floats in numeric order that take the unordered first pass. They pay for an idle dispatch of
        /// the stable pass behind it, which short inputs do not win back.
        numeric_unordered_from: u32,
        /// The shortest input whose sort into a separate output has a direct pass. That dispatch is usually idle, but
        /// it saves a copy of the input if an odd number of digits is the same in all keys.
        direct_pass_from: u32,
        /// The workgroups of a pass over a whole input, each of which draws tiles until none is left. There should be
        /// just enough to fill the device with the tile `sort`, and a tile with more threads gets fewer. Zero gives
        /// every tile a workgroup of its own, which bounds a thread's work.
        persistent_workgroups: u32,
        /// The smallest capacity at which a sort with a count on the GPU also holds the local sort, for runs with few
        /// live keys. That costs the other runs an idle dispatch.
        few_live_from: u32,
        /// The tile of that local sort, whose keys must leave a word of workgroup memory free.
        few_live: Shape,
        /// The smallest grid that is dispatched indirectly. Below it, idle workgroups cost less than that does.
        indirect_from: u32,
    }
}

const PORTABLE: SortTuning = SortTuning {
    // The ranking's counters for more than 128 threads would not fit 16 KiB. With more items, pairs would leave
    // AMD's Polaris registers for only one wave.
    sort: shape(128, 24),
    numeric_pairs: shape(128, 24),
    sort_wide: shape(128, 24),
    sort_wide_from: u32::MAX,
    sort_narrow: shape(128, 24),
    sort_narrow_up_to: 0,
    // The tile's keys take all of 16 KiB.
    sort_local: shape(256, 16),
    local_narrow: shape(128, 9),
    few_rows: shape(256, 4),
    few_rows_up_to: 1 << 18,
    tiny_segments: shape(128, 9),
    short_segments: shape(256, 13),
    gathers_from: 3,
    histogram: shape(256, 16),
    histogram_workgroups: 768,
    orderly_atomics: false,
    look_back_stride: 4,
    unordered_pass_threads: 256,
    numeric_unordered_from: 0,
    direct_pass_from: 1 << 22,
    persistent_workgroups: 0,
    few_live_from: 1 << 23,
    few_live: shape(256, 15),
    indirect_from: 4096,
};

/// These values were measured on an H100.
const NVIDIA: SortTuning = SortTuning {
    // A pass has about 128 registers with these tiles. With any more, only half as many workgroups would fit.
    sort: shape(256, 22),
    numeric_pairs: shape(256, 20),
    sort_wide: shape(512, 22),
    sort_wide_from: 1 << 23,
    sort_narrow: shape(256, 12),
    sort_narrow_up_to: 1 << 19,
    sort_local: shape(1024, 9),
    short_segments: shape(512, 9),
    histogram: shape(512, 16),
    // Each of the 132 multiprocessors gets three workgroups.
    histogram_workgroups: 396,
    persistent_workgroups: 264,
    few_live: shape(1024, 5),
    orderly_atomics: true,
    unordered_pass_threads: 512,
    numeric_unordered_from: 1 << 19,
    ..PORTABLE
};

fn table(class: Class) -> SortTuning {
    let with_tile =
        |tile| SortTuning { sort: tile, numeric_pairs: tile, sort_narrow: tile, ..PORTABLE };
    match class {
        Class::Portable | Class::Lanes4 => PORTABLE,
        // FXC's time grows with unrolling, and Intel's GPUs have few registers for each thread.
        Class::PortableSmall => SortTuning {
            sort_local: shape(256, 8),
            look_back_stride: 2,
            ..with_tile(shape(128, 6))
        },
        Class::Nvidia => NVIDIA,
        // No tile that fits 32 KiB is faster than the usual one.
        Class::Nvidia32KiB => SortTuning {
            sort_wide_from: u32::MAX,
            sort_local: shape(512, 16),
            few_live: shape(512, 9),
            ..NVIDIA
        },
        // Nobody has measured the next three classes. Their tiles are those of GPUSorting for RDNA, of forge-sort and
        // of Fuchsia, and their local sorts do not spill registers in `cargo xtask shader-stats`.
        Class::Amd => SortTuning {
            sort: shape(512, 7),
            numeric_pairs: shape(512, 5),
            sort_wide: shape(512, 5),
            sort_wide_from: 0,
            sort_local: shape(512, 8),
            few_live: shape(512, 7),
            ..PORTABLE
        },
        // With subgroups of 8 lanes, the counters for more than 256 threads would not fit.
        Class::Apple | Class::Lanes8 => {
            SortTuning { sort: shape(256, 16), numeric_pairs: shape(256, 16), ..PORTABLE }
        }
        Class::Intel => SortTuning { sort_local: shape(256, 8), ..with_tile(shape(128, 8)) },
    }
}
