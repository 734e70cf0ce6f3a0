//! Groups devices into the few classes that the primitives are tuned for.
//!
//! Each primitive has a table that gives its tile sizes and thresholds for each class (see `tuning.rs`). A device's
//! class follows from its vendor, its smallest subgroup size and its limits.

use crate::hardware::Vendor;

/// A group of devices that share one tuning. The first two take the portable path, and the rest the tuned path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Any device: the kernels keep to the default limits and use no subgroups.
    Portable,
    /// Like `Portable`, but with fewer items for each thread. DX12 needs this because FXC's compile time grows with
    /// the square of a kernel's length, and Intel's GPUs because larger tiles do not fit their registers.
    PortableSmall,
    /// NVIDIA's GPUs with 48 KiB of workgroup memory. Their timings change in steps, as if all the workgroups on a
    /// multiprocessor shared those 48 KiB.
    Nvidia,
    /// NVIDIA's GPUs with 32 KiB of workgroup memory, which is the most that DX12 allows.
    Nvidia32KiB,
    /// AMD's GPUs.
    Amd,
    /// Apple's GPUs.
    Apple,
    /// Intel's GPUs.
    Intel,
    /// Any other device whose subgroups have at least 8 lanes.
    Lanes8,
    /// Any other device whose subgroups may have as few as 4 lanes.
    Lanes4,
}

/// What a device must offer to belong to a class of the tuned path.
pub(crate) struct Needs {
    pub(crate) class: Class,
    /// The vendor, or `None` if any will do.
    pub(crate) vendor: Option<Vendor>,
    /// The device's smallest subgroups must have at least this many lanes.
    pub(crate) min_lanes: u32,
    /// The threads that a workgroup must be allowed.
    pub(crate) threads: u32,
    /// The bytes of workgroup memory that a workgroup must be allowed.
    pub(crate) workgroup_memory: u32,
}

const fn needs(class: Class, vendor: Option<Vendor>, lanes: u32, threads: u32, kib: u32) -> Needs {
    Needs { class, vendor, min_lanes: lanes, threads, workgroup_memory: kib << 10 }
}

/// The classes of the tuned path. A device belongs to the first one whose needs it meets.
pub(crate) const TUNED: &[Needs] = &[
    needs(Class::Nvidia, Some(Vendor::Nvidia), 32, 1024, 48),
    needs(Class::Nvidia32KiB, Some(Vendor::Nvidia), 32, 1024, 32),
    needs(Class::Amd, Some(Vendor::Amd), 32, 512, 32),
    needs(Class::Apple, Some(Vendor::Apple), 8, 256, 32),
    needs(Class::Intel, Some(Vendor::Intel), 8, 256, 32),
    needs(Class::Lanes8, None, 8, 256, 32),
    needs(Class::Lanes4, None, 4, 256, 32),
];

/// Returns the class of a device on the portable path.
pub(crate) fn portable(backend: wgpu::Backend, vendor: Option<Vendor>) -> Class {
    let is_small = backend == wgpu::Backend::Dx12 || vendor == Some(Vendor::Intel);
    if is_small { Class::PortableSmall } else { Class::Portable }
}

/// Returns the class of a device on the tuned path, or `None` if the device meets the needs of none.
pub(crate) fn tuned(
    limits: &wgpu::Limits,
    min_lanes: u32,
    vendor: Option<Vendor>,
) -> Option<Class> {
    let threads =
        limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
    let met = TUNED.iter().find(|needs| {
        (needs.vendor.is_none() || needs.vendor == vendor)
            && min_lanes >= needs.min_lanes
            && threads >= needs.threads
            && limits.max_compute_workgroup_storage_size >= needs.workgroup_memory
    });
    met.map(|needs| needs.class)
}
