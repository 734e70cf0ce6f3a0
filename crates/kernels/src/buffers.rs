//! Sizes and creates the wgpu buffers that several parts of this crate need.

use crate::Error;
use crate::error::{refused, within_limit};

/// The bytes of the placeholder buffer that each binding number has to itself, so that no two bindings overlap.
pub(crate) const PLACEHOLDER_PART: u64 = 256;
/// The size of a placeholder buffer, which has room for 32 bindings. WebGPU requires a buffer for every binding
/// that a kernel uses, so a dispatch binds this one where it has no operand and will not touch the binding.
pub const PLACEHOLDER_SIZE: u64 = 32 * PLACEHOLDER_PART;

/// Returns the size of a buffer for `bytes` bytes, or an error about `argument` if the device does not allow it.
/// The size is a whole number of words, and at least one, because an empty buffer cannot be bound.
pub(crate) fn buffer_size(
    limits: &wgpu::Limits,
    argument: &'static str,
    bytes: u64,
) -> Result<u64, Error> {
    let size = bytes.checked_next_multiple_of(4).unwrap_or(u64::MAX).max(4);
    within_limit(argument, "max_buffer_size", size, limits.max_buffer_size).map(|()| size)
}

/// Creates a buffer that starts out holding `bytes`. The buffer is mapped at creation, so no queue is needed.
pub(crate) fn filled_buffer(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    bytes: &[u8],
) -> Result<wgpu::Buffer, Error> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: (bytes.len() as u64).next_multiple_of(4).max(4),
        usage,
        mapped_at_creation: true,
    });
    buffer.get_mapped_range_mut(..).map_err(refused)?.slice(..bytes.len()).copy_from_slice(bytes);
    buffer.unmap();
    Ok(buffer)
}
