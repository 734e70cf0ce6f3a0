//! Some consecutive tuples, resolved.

use upsweep_kernels::internal::{Counted, Range};

#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub(super) first: u32,
    pub(super) count: Counted,
    pub(super) row_count: u32,
    pub(super) rows: Range,
    /// Once `rows` is sorted, the tuple that each position came from.
    pub(super) order: Range,
    pub(super) is_binned: bool,
}
