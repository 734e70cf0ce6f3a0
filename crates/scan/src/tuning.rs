//! The scan's tiles for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// Kernels scale a shape down for items wider than a word.
    pub struct ScanTuning from table {
        /// One round of a tile. An odd number of items keeps threads on different memory banks.
        scan: Shape,
        /// The rounds in a tile.
        scan_rounds: u32 in 1..=32,
        /// The most rounds with items of several words, which crowd the registers.
        scan_wide_rounds: u32 in 1..,
        /// One round for the segments of values of one word.
        segmented: Shape,
        /// The rounds in their tile.
        segmented_rounds: u32 in 1..=32,
        /// A compaction's tile. Its items are rounded down to a power of two, from 4 to 32.
        flag_tile: Shape,
        /// The same for a partition, in which no tile waits for another.
        partition_tile: Shape,
        /// One round of a reduction by key. Its items are made odd, and at most 31.
        run_tile: Shape,
        /// The rounds in its tile.
        run_rounds: u32 in 1..=32,
        /// Below this length there is only one, so that the tiles still fill the GPU.
        run_rounds_from: u32,
        /// The runs whose reports its tile holds, for each thread.
        run_reports: u32 in 1..=8,
        /// The rows that a thread takes in a reduction along an axis.
        line_steps: u32 in 8..=256,
        /// The loads that it has in flight there, and in a reduction by segments.
        fold_loads: u32 in 1..=32,
    }
}

fn table(class: Class) -> ScanTuning {
    let portable = ScanTuning {
        scan: shape(256, 7), // 2^26: 242
        scan_rounds: 3,
        scan_wide_rounds: 3,
        segmented: shape(256, 7),
        segmented_rounds: 3,
        flag_tile: shape(128, 32), // `select_if`: 219; 256x32: 226; 256x16: 249
        partition_tile: shape(256, 16), // 308; 128x32: 314; 256x8: 336
        run_tile: shape(256, 9),   // 297; 6 rounds of 256x11: 308; 3 of those: 332
        run_rounds: 7,
        run_rounds_from: 1 << 23,
        run_reports: 3,
        line_steps: 32, // `argmax_rows_1024`: 121; 16: 140; 64: 121
        fold_loads: 8,  // `reduce_segments_mean_4`: 102; 4: 114; 16: 135
    };
    let with_scan = |scan, scan_rounds, scan_wide_rounds| ScanTuning {
        scan,
        scan_rounds,
        scan_wide_rounds,
        segmented: scan,
        segmented_rounds: scan_wide_rounds,
        // Unmeasured, and shorter, for fewer registers.
        flag_tile: shape(256, 16),
        run_tile: shape(256, 7),
        ..portable
    };
    match class {
        Class::Portable => portable,
        Class::PortableSmall => ScanTuning {
            flag_tile: shape(256, 8),
            partition_tile: shape(256, 8),
            run_tile: shape(256, 3),
            fold_loads: 4,
            ..with_scan(shape(256, 5), 2, 1) // 2^26: 291
        },
        Class::Nvidia | Class::Nvidia32KiB => ScanTuning {
            scan: shape(128, 13), // 2^26: 220; 256x11: 231; 3 rounds: 230
            scan_rounds: 4,
            scan_wide_rounds: 2,
            segmented_rounds: 4, // 2^26: 334; 3 rounds: 381; 5: 345; 2 rounds of 128x13: 351; 3 of 256x9: 395
            ..portable
        },
        // Unmeasured. Smith, Levien and Owens reach the speed of a copy on these with tiles of 256 x 16.
        Class::Amd | Class::Apple | Class::Intel => with_scan(shape(256, 5), 3, 3),
        // 2^24 in Chromium with the vendor hidden: 72; 256x7: 84
        Class::Lanes8 | Class::Lanes4 => with_scan(shape(128, 11), 3, 3),
    }
}
