//! The histogram's tiles for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The items of a shape are words. Without wgpu's checks a histogram takes 4 to 8% less.
    pub struct HistogramTuning from table {
        /// The tile where a workgroup holds all its cells.
        bin_tile: Shape,
        /// The workgroup memory for those.
        bin_words: u32 in 64..,
        /// How many such workgroups fill the device.
        bin_workgroups: u32 in 1..,
    }
}

const PORTABLE: HistogramTuning =
    HistogramTuning { bin_tile: shape(256, 8), bin_words: 4096, bin_workgroups: 792 };

fn table(class: Class) -> HistogramTuning {
    match class {
        Class::Portable => PORTABLE,
        Class::PortableSmall => HistogramTuning { bin_tile: shape(256, 4), ..PORTABLE },
        // 2^28 bytes: 143; 1024x8: 148; 1024x16: 149. In 264 workgroups, 3 more.
        Class::Nvidia | Class::Nvidia32KiB => {
            HistogramTuning { bin_tile: shape(1024, 12), bin_words: 8192, bin_workgroups: 132 }
        }
        _ => HistogramTuning { bin_words: 8192, ..PORTABLE },
    }
}
