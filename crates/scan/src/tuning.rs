//! The sizes of the kernels' tiles, for each class of device. `engine/shape.rs` adapts them to each job.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tile sizes of scans, reductions and compactions. They are for values of one word, and are scaled down for
    /// wider ones.
    pub struct ScanTuning from table {
        /// The threads, and the items for each, in one round of a scan's tile. A round must fit workgroup memory, and
        /// an odd number of items avoids bank conflicts there.
        scan: Shape,
        /// The number of rounds in a scan's tile. More rounds mean fewer tiles to look back over, but more registers.
        scan_rounds: u32 in 1..=32,
        /// The most rounds for items of several words, which take more registers.
        scan_wide_rounds: u32 in 1..,
        /// The length from which a scan of one-word values takes `scan_rounds`. A shorter one takes tiles of one round,
        /// which fill the GPU sooner and compile in a third of the time.
        scan_rounds_from: u32,
        /// The tile of a scan or a reduction of emulated `f64`, whose loops stay rolled. Its items must be odd.
        rolled_scan: Shape,
        /// One round of a segmented scan of one-word values.
        segmented: Shape,
        /// The number of rounds in the tile of a segmented scan of one-word values.
        segmented_rounds: u32 in 1..=32,
        /// The tile of a compaction. Its items are rounded down to a power of two from 4 to 32, because a thread's
        /// flags share one word.
        flag_tile: Shape,
        /// The tile of a partition, which is rounded like `flag_tile`. A partition takes two passes and has no
        /// look-back, so a different size suits it.
        partition_tile: Shape,
        /// One round of a reduction by key. Its items are made odd, and at most 31.
        run_tile: Shape,
        /// The number of rounds in the tile of a reduction by key. The tile keeps no elements, so rounds cost no
        /// registers.
        run_rounds: u32 in 1..=32,
        /// The input length from which `run_rounds` applies. A shorter input takes tiles of one round, so that there
        /// are still enough tiles to fill the GPU.
        run_rounds_from: u32,
        /// The number of runs that a reduction by key can stage in workgroup memory, for each thread. A tile with more
        /// runs reads its elements twice.
        staged_runs: u32 in 1..=8,
        /// The number of tiles from which a job with a count on the GPU dispatches only its live tiles. That costs a
        /// few small dispatches, so it pays only where many workgroups may be idle.
        indirect_from: u32 in 2..,
        /// The number of rows that a thread combines in a reduction along an axis.
        line_steps: u32 in 8..=256,
        /// The number of loads that a thread has in flight in a reduction along an axis or by segments.
        fold_loads: u32 in 1..=32,
    }
}

fn table(class: Class) -> ScanTuning {
    // These fit WebGPU's default limits, and were chosen by timing on an H100. Both larger and smaller values of
    // `fold_loads` were slower there, and `line_steps` gained nothing above 32.
    let portable = ScanTuning {
        scan: shape(256, 7),
        scan_rounds: 3,
        scan_wide_rounds: 3,
        scan_rounds_from: 0,
        rolled_scan: shape(128, 13),
        segmented: shape(256, 7),
        segmented_rounds: 3,
        flag_tile: shape(128, 32),
        partition_tile: shape(256, 16),
        run_tile: shape(256, 9),
        run_rounds: 7,
        run_rounds_from: 1 << 23,
        staged_runs: 3,
        indirect_from: 1 << 14,
        line_steps: 32,
        fold_loads: 8,
    };
    let with_scan = |scan, scan_rounds, scan_wide_rounds| ScanTuning {
        scan,
        scan_rounds,
        scan_wide_rounds,
        segmented: scan,
        segmented_rounds: scan_wide_rounds,
        // These three are not measured. The tiles have fewer items for each thread, to use fewer registers, and these
        // classes include small GPUs, on which idle workgroups take longer.
        flag_tile: shape(256, 16),
        run_tile: shape(256, 7),
        indirect_from: 1 << 11,
        ..portable
    };
    match class {
        Class::Portable => portable,
        // Every tile is shorter, because FXC is slow to compile long kernels and Intel's GPUs have few registers.
        Class::PortableSmall => ScanTuning {
            flag_tile: shape(256, 8),
            partition_tile: shape(256, 8),
            run_tile: shape(256, 3),
            fold_loads: 4,
            ..with_scan(shape(256, 5), 2, 1)
        },
        // On an H100, fewer threads with more items each were fastest for the plain scan. The segmented scan was
        // fastest with the portable round, and slower with one round more or fewer.
        Class::Nvidia | Class::Nvidia32KiB => ScanTuning {
            scan: shape(128, 13),
            scan_rounds: 4,
            scan_wide_rounds: 2,
            scan_rounds_from: 3 << 19,
            segmented_rounds: 4,
            ..portable
        },
        // Not measured. Smith, Levien and Owens reach the speed of a copy on these GPUs with tiles of 256 x 16, and
        // three rounds of 256 x 5 come close to that size.
        Class::Amd | Class::Apple | Class::Intel => with_scan(shape(256, 5), 3, 3),
        // This beat the portable round in Chromium, when the GPU's vendor was hidden.
        Class::Lanes8 | Class::Lanes4 => with_scan(shape(128, 11), 3, 3),
    }
}
