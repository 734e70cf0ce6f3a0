//! Devices for native tests, which wait, and panic at a fault.

use std::sync::LazyLock;

use bytemuck::Pod;
use pollster::block_on;
use upsweep_kernels::{Path, internal, wgpu};

use crate::Gpu;

/// A shared device with default limits and no features.
pub fn portable() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Portable, |_| {}));
    &GPU
}

/// A shared device with all that `requirements` asks for.
pub fn tuned() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Tuned, |_| {}));
    &GPU
}

/// [`portable`] and [`tuned`].
pub fn both_paths() -> [&'static Gpu; 2] {
    [portable(), tuned()]
}

impl Gpu {
    /// A new device that must be on `path`. Limits that `adjust` lowers are enforced by wgpu.
    pub fn open(path: Path, adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Self {
        let gpu = block_on(Self::request(path, adjust)).expect("a device");
        assert_eq!(gpu.context.path(), path, "{:?}", gpu.device.adapter_info());
        gpu.with(internal::tested)
    }

    /// A new device on the same path, with changed limits.
    pub fn with_limits(&self, adjust: impl FnOnce(&mut wgpu::Limits)) -> Self {
        Self::open(self.context.path(), |descriptor| adjust(&mut descriptor.required_limits))
    }

    /// The whole of `buffer`, once all submitted work is done.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        block_on(self.download(buffer, buffer.size())).expect("a live device")
    }

    /// `data`, as one workgroup of `main` leaves it in binding 0.
    pub fn run_workgroup<T: Pod>(&self, wgsl: &str, data: &[T]) -> Vec<T> {
        let buffer = self.buffer(data);
        let kernel = self.kernel(wgsl, "main", &[(0, &buffer)]);
        self.submit(|encoder| {
            kernel.record_in(&mut encoder.begin_compute_pass(&Default::default()), 1)
        });
        self.read(&buffer)
    }
}
