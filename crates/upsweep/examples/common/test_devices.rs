//! The devices that the examples' tests run on: one for each of Upsweep's two paths. Each is opened once, and
//! shared by the tests of an example. Without an adapter the tests fail, rather than being skipped.

#![allow(dead_code, reason = "each example uses only part of this file")]

use std::sync::LazyLock;

use upsweep::{Gpu, Path, wgpu};

/// Returns a device with wgpu's default limits and no optional features, on which Upsweep takes the portable path.
pub(crate) fn portable() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let gpu = pollster::block_on(async {
            let adapter = instance.request_adapter(&options).await.unwrap();
            let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
            Gpu::new(&device, &queue).await.unwrap()
        });
        expect_path(gpu, Path::Portable)
    });
    &GPU
}

/// Returns a device with the features and limits that the tuned path needs.
pub(crate) fn tuned() -> &'static Gpu {
    static GPU: LazyLock<Gpu> =
        LazyLock::new(|| expect_path(Gpu::open_blocking().unwrap(), Path::Tuned));
    &GPU
}

/// Returns the portable device and the tuned device.
pub(crate) fn both_paths() -> [&'static Gpu; 2] {
    [portable(), tuned()]
}

/// Also makes the device strict, so that a tuned kernel which does not build fails a test instead of falling back.
fn expect_path(gpu: Gpu, path: Path) -> Gpu {
    assert_eq!(gpu.context().path(), path, "{:?}", gpu.device().adapter_info());
    upsweep_kernels::internal::tested_gpu(&gpu)
}
