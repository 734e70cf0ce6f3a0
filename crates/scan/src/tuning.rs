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
        /// A compaction's tile. Its items are rounded down to a power of two, from 4 to 32.
        flag_tile: Shape,
        /// That of a reduction by key. Its items are made odd, and at most 31.
        run_tile: Shape,
        /// The rows that a thread takes in a reduction along an axis.
        line_steps: u32 in 8..=256,
        /// The loads that it has in flight there, and in a reduction by segments.
        fold_loads: u32 in 1..=32,
    }
}

fn table(class: Class) -> ScanTuning {
    let (scan, scan_rounds, scan_wide_rounds) = match class {
        Class::Portable => (shape(256, 7), 3, 3),      // 2^26: 242
        Class::PortableSmall => (shape(256, 5), 2, 1), // 2^26: 291
        // 2^26: 220; 256x11: 231; 3 rounds: 230. Segmented: 348; 3 rounds: 368; 4: 347
        Class::Nvidia | Class::Nvidia32KiB => (shape(128, 13), 4, 2),
        // Unmeasured. Smith, Levien and Owens reach the speed of a copy on these with tiles of 256 x 16.
        Class::Amd | Class::Apple | Class::Intel => (shape(256, 5), 3, 3),
        // 2^24 in Chromium with the vendor hidden: 72; 256x7: 84
        Class::Lanes8 | Class::Lanes4 => (shape(128, 11), 3, 3),
    };
    let (flag_tile, run_tile, fold_loads) = match class {
        Class::PortableSmall => (shape(256, 8), shape(256, 5), 4),
        Class::Portable | Class::Nvidia | Class::Nvidia32KiB => (shape(128, 32), shape(256, 23), 8),
        // Unmeasured.
        _ => (shape(256, 16), shape(256, 7), 8),
    };
    ScanTuning {
        scan,
        scan_rounds,
        scan_wide_rounds,
        flag_tile,
        run_tile,
        line_steps: 32,
        fold_loads,
    }
}
