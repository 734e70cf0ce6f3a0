//! The devices of native tests, and helpers that block until the GPU is done and panic at any error.
//!
//! Every device compiles its kernels anew, which is most of a test's time on a software driver. So a test should take
//! one of the devices that its binary shares: [`portable`], [`tuned`] or [`Gpu::with_limits`]. Only a test that loses
//! its device, counts its compilations or measures its memory needs to open one.

use std::sync::{LazyLock, Mutex, PoisonError};

use bytemuck::Pod;
use pollster::block_on;
use upsweep_kernels::{Path, internal, wgpu};

use crate::Gpu;

/// Returns the shared device of the portable path, which has the default limits and no optional feature.
pub fn portable() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Portable, |_| {}));
    &GPU
}

/// Returns the shared device of the tuned path, which has all that `requirements` asks for.
pub fn tuned() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Tuned, |_| {}));
    &GPU
}

/// Returns both shared devices, [`portable`] and [`tuned`], for a test to loop over.
pub fn both_paths() -> [&'static Gpu; 2] {
    [portable(), tuned()]
}

impl Gpu {
    /// Opens a new device, and panics unless it takes `path`. `adjust` may change the device's descriptor, and wgpu
    /// enforces any limit that it lowers.
    ///
    /// The context is stricter than a user's. A tuned kernel that does not build is an error, and a plan panics if it
    /// uses a kind of variant that `cargo xtask validate-shaders` would not check.
    pub fn open(path: Path, adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Self {
        let gpu = block_on(Self::request(path, adjust)).expect("cannot open a device");
        assert_eq!(
            gpu.context.path(),
            path,
            "the adapter is on the wrong path: {:?}",
            gpu.device.adapter_info()
        );
        gpu.with(internal::tested)
    }

    /// Opens another device on the same path, which has compiled no kernel yet. This is for a test that counts
    /// compilations; any other test should use a shared device.
    pub fn reopened(&self) -> Self {
        Self::open(self.context.path(), |_| {})
    }

    /// Returns a device on the same path whose limits `adjust` has changed. All the tests of one binary that ask for
    /// the same limits share one device, and so its compiled kernels.
    pub fn with_limits(&self, adjust: impl FnOnce(&mut wgpu::Limits)) -> Self {
        static OPENED: Mutex<Vec<(Path, wgpu::Limits, Gpu)>> = Mutex::new(Vec::new());
        let (path, mut limits) = (self.context.path(), self.device.limits());
        adjust(&mut limits);
        // One test's failure to open its device must not fail the others.
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., gpu)) = opened.iter().find(|it| it.0 == path && it.1 == limits) {
            return gpu.clone();
        }
        let gpu = Self::open(path, |descriptor| descriptor.required_limits = limits.clone());
        opened.push((path, limits, gpu.clone()));
        gpu
    }

    /// Waits for all submitted work, and returns the contents of `buffer`.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        block_on(self.download(buffer, buffer.size())).expect("cannot read the buffer")
    }

    /// Runs one workgroup of the entry point `main` in `wgsl`, with `data` in binding 0, and returns what that
    /// binding then holds.
    pub fn run_workgroup<T: Pod>(&self, wgsl: &str, data: &[T]) -> Vec<T> {
        let buffer = self.buffer(data);
        let kernel = self.kernel(wgsl, "main", &[(0, &buffer)]);
        self.submit(|encoder| {
            kernel.record_in(&mut encoder.begin_compute_pass(&Default::default()), 1)
        });
        self.read(&buffer)
    }
}
