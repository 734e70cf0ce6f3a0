//! A device, and buffers whose size the user's input decides.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use upsweep_scan::{Path, wgpu};
pub use upsweep_testkit::{Gpu, Kernel};

/// The fastest adapter, with the features and limits that Upsweep can use. It prints which.
pub fn open() -> Result<Gpu> {
    let gpu = pollster::block_on(Gpu::request(Path::Tuned, |_| {}))?;
    let info = gpu.device.adapter_info();
    println!("adapter {} on {}\npath {}", info.name, info.backend, gpu.context.path());
    Ok(gpu)
}

/// What can fail on a large input or a lost device.
pub trait Checked {
    /// `size` in whole words, or an error if no binding can be that large.
    fn bindable_size(&self, size: usize) -> Result<u64>;
    /// A buffer of `len` zeroed elements.
    fn zeros<T>(&self, len: usize) -> Result<wgpu::Buffer>;
    /// A buffer that holds `data`.
    fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer>;
    /// Submits what `record` records, and waits for it.
    fn finish(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()>;
    /// The first `len` elements of `buffer`, which are whole words.
    fn first<T: Pod>(&self, buffer: &wgpu::Buffer, len: usize) -> Result<Vec<T>>;
}

impl Checked for Gpu {
    fn bindable_size(&self, size: usize) -> Result<u64> {
        let limits = self.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        ensure!(
            size as u64 <= most,
            "the input needs a buffer of {size} bytes, but this GPU binds {most}"
        );
        Ok((size as u64).next_multiple_of(4))
    }

    fn zeros<T>(&self, len: usize) -> Result<wgpu::Buffer> {
        Ok(self.blank(self.bindable_size(len.saturating_mul(size_of::<T>()))?, Self::USAGE))
    }

    fn upload<T: Pod>(&self, data: &[T]) -> Result<wgpu::Buffer> {
        self.bindable_size(size_of_val(data)).map(|_| self.buffer(data))
    }

    fn finish(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.submit(record);
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    fn first<T: Pod>(&self, buffer: &wgpu::Buffer, len: usize) -> Result<Vec<T>> {
        pollster::block_on(self.download(buffer, (len * size_of::<T>()) as u64))
    }
}
