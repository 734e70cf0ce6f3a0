//! The histogram's tuning for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of the workgroups that hold their cells in workgroup memory. The kernels go without wgpu's
    /// runtime checks, which saves 4 to 8% of their time on an H100.
    pub struct HistogramTuning from table {
        /// The tile, whose items are words of the input. A workgroup that caches its cells takes only the items
        /// from here, and has 256 threads.
        bin_tile: Shape,
        /// The words of workgroup memory for the cells and their copies. If a row's cells need more, the workgroup
        /// takes a strip of them, or caches a few.
        bin_words: u32 in 64..,
        /// The words of workgroup memory for the cells of a strip.
        bin_strip_words: u32 in 64..,
        /// The number of workgroups that fills the device. More would only add work, since each one ends by adding
        /// all its cells to the totals.
        bin_workgroups: u32 in 1..,
        /// The most times that the input is read, each time for another range of the bins. With more bins than
        /// that covers, most elements take a global atomic.
        bin_reads: u32 in 1..=64,
        /// The fewest bytes that are counted by value first, if their bins have edges.
        bytes_by_value_from: u32,
    }
}

/// The cells take all 16 KiB of workgroup memory that the default limits allow. The workgroups are six for each of
/// an H100's 132 multiprocessors.
const PORTABLE: HistogramTuning = HistogramTuning {
    bin_tile: shape(256, 8),
    bin_words: 4096,
    bin_strip_words: 4096,
    bin_workgroups: 792,
    bin_reads: 4,
    bytes_by_value_from: 1 << 22,
};

/// One large workgroup for each multiprocessor was the fastest of the shapes measured on an H100. Its cache serves
/// about 16 reads of the input in the time that a global atomic for each element takes.
const NVIDIA: HistogramTuning = HistogramTuning {
    bin_tile: shape(1024, 12),
    bin_words: 8192,
    bin_strip_words: 12_288,
    bin_workgroups: 132,
    bin_reads: 12,
    ..PORTABLE
};

fn table(class: Class) -> HistogramTuning {
    match class {
        Class::Portable => PORTABLE,
        // Fewer items keep FXC's compile time short.
        Class::PortableSmall => HistogramTuning { bin_tile: shape(256, 4), ..PORTABLE },
        Class::Nvidia => NVIDIA,
        Class::Nvidia32KiB => HistogramTuning { bin_strip_words: 8192, ..NVIDIA },
        // The other classes have at least 32 KiB of workgroup memory.
        _ => HistogramTuning { bin_words: 8192, bin_strip_words: 8192, ..PORTABLE },
    }
}
