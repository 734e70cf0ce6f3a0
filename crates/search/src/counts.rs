//! The parameters for two counts. A search and a merge each read two arrays, and either may have a count on the
//! GPU.

use upsweep_kernels::internal::{Counted, Range};

upsweep_kernels::params! {
    /// The parameters of `shaders/search/counts.wgsl`.
    pub(crate) struct Counts {
        /// The count of a search's probes, or of a merge's `a`.
        count: Counted,
        /// The word that holds the count of the sorted keys or of `b`, if that count is on the GPU.
        second_word: Range,
        /// The second count itself if it is fixed, and otherwise the length that it is clamped to.
        second_limit: u32,
    }
}

impl Counts {
    pub(crate) fn new(count: Counted, second: Counted) -> Self {
        Self { count, second_word: second.word, second_limit: second.limit }
    }
}
