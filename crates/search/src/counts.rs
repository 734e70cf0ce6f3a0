//! The live lengths of two arrays.

use upsweep_kernels::internal::{Counted, Range};

upsweep_kernels::params! {
    /// See `counts.wgsl`.
    pub(crate) struct Counts {
        count: Counted,
        second_word: Range,
        second_limit: u32,
    }
}

impl Counts {
    pub(crate) fn new(count: Counted, second: Counted) -> Self {
        Self { count, second_word: second.word, second_limit: second.limit }
    }
}
