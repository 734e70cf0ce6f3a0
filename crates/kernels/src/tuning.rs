//! The tuning table: tile shapes for each kind of device.

use crate::hardware::Vendor;

/// A workgroup's threads, and the one-word elements that each of them holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Shape {
    pub threads: u32,
    pub items: u32,
}

impl Shape {
    /// Elements in a workgroup.
    pub const fn tile(self) -> u32 {
        self.threads * self.items
    }
}

const fn shape(threads: u32, items: u32) -> Shape {
    Shape { threads, items }
}

/// One row's choices. Kernels scale a shape down for elements wider than a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// One round of a scan tile. An odd number of items keeps threads on different memory banks.
    pub scan: Shape,
    /// The rounds in a scan tile.
    pub scan_rounds: u32,
    /// The most rounds with items of several words, which crowd the registers.
    pub scan_wide_rounds: u32,
    /// Sort tiles.
    pub sort: Shape,
    /// Sort tiles for long inputs with values, where longer runs of stores pay.
    pub sort_wide: Shape,
    /// The shortest input that takes `sort_wide`.
    pub sort_wide_from: u32,
    /// Sort tiles for inputs too short to fill the device with the others.
    pub sort_narrow: Shape,
    /// The longest input that takes `sort_narrow`.
    pub sort_narrow_up_to: u32,
    /// The most that one workgroup sorts by itself.
    pub sort_local: Shape,
    /// The sort's histogram kernel, which needs 256 threads or more.
    pub histogram: Shape,
    /// The most workgroups that share the histogram of one input.
    pub histogram_workgroups: u32,
    /// Whether the lanes of an atomic in workgroup memory usually go in order. The sort then ranks
    /// by atomics alone, and checks the outcome. Either answer is correct on every device.
    pub orderly_atomics: bool,
    /// Whether to keep wgpu's checks in the kernels that would go without, to measure their cost.
    pub shader_checks: bool,
    /// How many earlier tiles a sort tile asks about at once.
    pub look_back_stride: u32,
    /// How often a tile asks for a predecessor's result before it does that work itself.
    pub polls: u32,
    /// ScatterND.
    pub scatter: ScatterTuning,
}

/// The most updates that a thread takes in each kind of scatter, and when to bin them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScatterTuning {
    /// Where the device has an atomic for the reduction.
    pub atomic_steps: u32,
    /// By compare-exchange. The longer the tiles, the fewer workgroups contend for a hot cell.
    pub exchange_steps: u32,
    /// Of binned stores. Short tiles keep the workgroups that run at once within a few bins.
    pub binned_store_steps: u32,
    /// Of binned reductions.
    pub binned_steps: u32,
    /// The fewest bytes of data worth binning the updates for. Less stays in the cache anyway.
    pub bins_from: u64,
}

/// A row of the table, and what a device needs to take it.
pub(crate) struct Row {
    pub(crate) name: &'static str,
    pub(crate) vendor: Option<Vendor>,
    pub(crate) min_lanes: u32,
    pub(crate) threads: u32,
    pub(crate) workgroup_memory: u32,
    pub(crate) tuning: Tuning,
}

/// Small enough for any device. Figures here and below are µs on an H100, from the
/// benchmark's `--tuning`; runs differ by about 1%.
const PORTABLE: (&str, Tuning) = (
    "portable",
    Tuning {
        scan: shape(256, 7), // 2^26: 244
        scan_rounds: 3,
        scan_wide_rounds: 3,
        sort: shape(128, 24), // 2^24 pairs: 863. More threads' counters do not fit 16 KiB.
        sort_wide: shape(128, 24),
        sort_wide_from: u32::MAX,
        sort_narrow: shape(128, 24),
        sort_narrow_up_to: 0,
        sort_local: shape(256, 16), // 2^12 pairs: 54
        histogram: shape(256, 8),
        histogram_workgroups: 768,
        orderly_atomics: false,
        shader_checks: false, // 2^24: scan 80, keys 665; with checks 116 and 764
        look_back_stride: 4,
        polls: 64,
        scatter: ScatterTuning {
            atomic_steps: 16,      // `add` on `hot`: 32
            exchange_steps: 64,    // `add` on `hot`, on an H200: 93; 32: 178; 16: 451
            binned_store_steps: 2, // `none` on `points`: 885; 4: 963
            binned_steps: 8,       // `add` on `points`: 744; 4: 831
            bins_from: 64 << 20,
        },
    },
);

/// Fewer items a thread. FXC's time grows with the square of a kernel's length, and Intel's
/// registers do not hold the other shapes.
const PORTABLE_SMALL: (&str, Tuning) = (
    "portable, small",
    Tuning {
        scan: shape(256, 5), // 2^26: 291
        scan_rounds: 2,
        scan_wide_rounds: 1,
        sort: shape(128, 6), // 2^24 pairs with 128x8: 1,513; 128x12: 1,136
        sort_local: shape(256, 8),
        look_back_stride: 2,
        ..PORTABLE.1
    },
);

// Timings step as if all the workgroups of a multiprocessor shared 48 KiB of workgroup memory.
const NVIDIA: Tuning = Tuning {
    scan: shape(128, 13), // 2^26: 221; 256x11: 231
    scan_rounds: 4,       // 3: 230
    scan_wide_rounds: 3,
    sort: shape(256, 22),        // 2^24 keys: 446; 512x22: 471
    sort_wide: shape(512, 22),   // 2^26 pairs: 2,334; 384x28: 2,409; 256x22: 2,547
    sort_wide_from: 1 << 23,     // 2^23 pairs: 369; with `sort`: 376
    sort_narrow: shape(256, 12), // 2^18 pairs: 54; with `sort`: 57
    sort_narrow_up_to: 1 << 19,  // 2^19 keys: 57; with `sort`: 56
    sort_local: shape(1024, 4),  // 2^12 pairs: 34
    histogram: shape(512, 16),   // 2^24 keys: 446; 256x8 in 768 workgroups: 447
    histogram_workgroups: 264,
    orderly_atomics: true, // 2^24 keys: 446; by ballots: 520
    shader_checks: false,  // 2^24: scan 74, keys 442; with checks 88 and 497
    look_back_stride: 4,   // 2^24 keys: 446; 1: 500
    polls: 64,             // Not swept.
    scatter: PORTABLE.1.scatter,
};

/// For a GPU of any other vendor.
const GENERIC: Tuning = Tuning {
    scan: shape(128, 11), // 2^24 in Chromium with the vendor hidden: 74; 256x7: 84
    scan_rounds: 3,
    ..PORTABLE.1
};

/// Smith, Levien and Owens reach the speed of a copy on Apple's, AMD's and Intel's GPUs with scan
/// tiles of 256 x 16. These are 256 x 15.
const PUBLISHED_SCAN: Tuning = Tuning { scan: shape(256, 5), scan_rounds: 3, ..GENERIC };

/// The first row that a device meets is its row.
pub(crate) const TUNED: &[Row] = &[
    Row {
        name: "nvidia",
        vendor: Some(Vendor::Nvidia),
        min_lanes: 32,
        threads: 1024,
        workgroup_memory: 48 << 10,
        tuning: NVIDIA,
    },
    // All that DX12 allows.
    Row {
        name: "nvidia, 32 KiB",
        vendor: Some(Vendor::Nvidia),
        min_lanes: 32,
        threads: 1024,
        workgroup_memory: 32 << 10,
        // 2^26 pairs: 2,542; with a `sort_wide` of 384x20 or 512x15: 2,715
        tuning: Tuning { sort_wide_from: u32::MAX, ..NVIDIA },
    },
    // Unmeasured: the next three take others' published sort shapes, and a local sort that leaves
    // room in the registers (`cargo xtask shader-stats`).
    Row {
        name: "amd",
        vendor: Some(Vendor::Amd),
        min_lanes: 32,
        threads: 512,
        workgroup_memory: 32 << 10,
        // GPUSorting's, for RDNA.
        tuning: Tuning {
            sort: shape(512, 7),
            sort_wide: shape(512, 5),
            sort_wide_from: 0,
            sort_local: shape(512, 8),
            ..PUBLISHED_SCAN
        },
    },
    Row {
        name: "apple",
        vendor: Some(Vendor::Apple),
        min_lanes: 8,
        threads: 256,
        workgroup_memory: 32 << 10,
        // forge-sort's.
        tuning: Tuning { sort: shape(256, 16), ..PUBLISHED_SCAN },
    },
    Row {
        name: "intel",
        vendor: Some(Vendor::Intel),
        min_lanes: 8,
        threads: 256,
        workgroup_memory: 32 << 10,
        // Fuchsia's.
        tuning: Tuning { sort: shape(128, 8), sort_local: shape(256, 8), ..PUBLISHED_SCAN },
    },
    // The sort takes as many threads as leave room for every subgroup's counters.
    Row {
        name: "8 lanes or more",
        vendor: None,
        min_lanes: 8,
        threads: 256,
        workgroup_memory: 32 << 10,
        tuning: Tuning { sort: shape(256, 16), ..GENERIC },
    },
    Row {
        name: "4 lanes or more",
        vendor: None,
        min_lanes: 4,
        threads: 256,
        workgroup_memory: 32 << 10,
        tuning: GENERIC,
    },
];

pub(crate) fn portable(backend: wgpu::Backend, vendor: Option<Vendor>) -> (&'static str, Tuning) {
    let is_small = backend == wgpu::Backend::Dx12 || vendor == Some(Vendor::Intel);
    if is_small { PORTABLE_SMALL } else { PORTABLE }
}

pub(crate) fn tuned(
    limits: &wgpu::Limits,
    min_lanes: u32,
    vendor: Option<Vendor>,
) -> Option<(&'static str, Tuning)> {
    let threads =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let row = TUNED.iter().find(|row| {
        (row.vendor.is_none() || row.vendor == vendor)
            && min_lanes >= row.min_lanes
            && threads >= row.threads
            && limits.max_compute_workgroup_storage_size >= row.workgroup_memory
    })?;
    Some((row.name, row.tuning))
}
