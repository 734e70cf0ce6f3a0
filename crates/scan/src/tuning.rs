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
    ScanTuning { scan, scan_rounds, scan_wide_rounds }
}
