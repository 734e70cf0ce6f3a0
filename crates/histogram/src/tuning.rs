//! The histogram's tuning for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of a workgroup that holds all its cells in workgroup memory. The kernel goes without wgpu's
    /// runtime checks, which saves 4 to 8% of its time on an H100.
    pub struct HistogramTuning from table {
        /// The tile, whose items are words of the input. A workgroup that caches its cells takes only the items
        /// from here, and has 256 threads.
        bin_tile: Shape,
        /// The words of workgroup memory for the cells and their copies. If a row's cells need more, the workgroup
        /// caches them instead.
        bin_words: u32 in 64..,
        /// The number of workgroups that fills the device. More would only add work, since each one ends by adding
        /// all its cells to the totals.
        bin_workgroups: u32 in 1..,
    }
}

/// The cells take all 16 KiB of workgroup memory that the default limits allow. The workgroups are six for each of
/// an H100's 132 multiprocessors.
const PORTABLE: HistogramTuning =
    HistogramTuning { bin_tile: shape(256, 8), bin_words: 4096, bin_workgroups: 792 };

fn table(class: Class) -> HistogramTuning {
    match class {
        Class::Portable => PORTABLE,
        // Fewer items keep FXC's compile time short.
        Class::PortableSmall => HistogramTuning { bin_tile: shape(256, 4), ..PORTABLE },
        // One large workgroup for each multiprocessor was the fastest of the shapes measured on an H100.
        Class::Nvidia | Class::Nvidia32KiB => {
            HistogramTuning { bin_tile: shape(1024, 12), bin_words: 8192, bin_workgroups: 132 }
        }
        // The other classes have at least 32 KiB of workgroup memory.
        _ => HistogramTuning { bin_words: 8192, ..PORTABLE },
    }
}
