//! Turns the bytes that were read back from the GPU into Rust values.

use bytemuck::{Pod, pod_read_unaligned};

/// Returns the first `len` elements in `bytes`.
pub(super) fn vector<T: Pod>(bytes: &[u8], len: usize) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).take(len).map(pod_read_unaligned).collect()
}

/// Returns the `u32` count in `bytes`.
pub(super) fn number(bytes: &[u8]) -> usize {
    pod_read_unaligned::<u32>(bytes) as usize
}
