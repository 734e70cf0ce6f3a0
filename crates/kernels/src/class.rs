//! The classes of device that the primitives are tuned for.

use crate::hardware::Vendor;

/// A kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    /// Default limits and no subgroups.
    Portable,
    /// The same with fewer items a thread. FXC's time grows with the square of a kernel's length, and
    /// Intel's registers do not hold the other shapes.
    PortableSmall,
    /// Timings step as if all the workgroups of a multiprocessor shared 48 KiB of workgroup memory.
    Nvidia,
    /// With all the workgroup memory that DX12 allows.
    Nvidia32KiB,
    Amd,
    Apple,
    Intel,
    /// Any other GPU, by the least size of its subgroups.
    Lanes8,
    Lanes4,
}

/// What a device needs to be of a class on the tuned path.
pub(crate) struct Needs {
    pub(crate) class: Class,
    pub(crate) vendor: Option<Vendor>,
    pub(crate) min_lanes: u32,
    pub(crate) threads: u32,
    pub(crate) workgroup_memory: u32,
}

const fn needs(class: Class, vendor: Option<Vendor>, lanes: u32, threads: u32, kib: u32) -> Needs {
    Needs { class, vendor, min_lanes: lanes, threads, workgroup_memory: kib << 10 }
}

/// The first that a device meets gives its class.
pub(crate) const TUNED: &[Needs] = &[
    needs(Class::Nvidia, Some(Vendor::Nvidia), 32, 1024, 48),
    needs(Class::Nvidia32KiB, Some(Vendor::Nvidia), 32, 1024, 32),
    needs(Class::Amd, Some(Vendor::Amd), 32, 512, 32),
    needs(Class::Apple, Some(Vendor::Apple), 8, 256, 32),
    needs(Class::Intel, Some(Vendor::Intel), 8, 256, 32),
    needs(Class::Lanes8, None, 8, 256, 32),
    needs(Class::Lanes4, None, 4, 256, 32),
];

pub(crate) fn portable(backend: wgpu::Backend, vendor: Option<Vendor>) -> Class {
    let is_small = backend == wgpu::Backend::Dx12 || vendor == Some(Vendor::Intel);
    if is_small { Class::PortableSmall } else { Class::Portable }
}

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
