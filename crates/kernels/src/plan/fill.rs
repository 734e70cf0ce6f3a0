//! The fill kernel.

use upsweep_shaders::common;
use upsweep_slicing::workgroups;

use super::{Planner, Range};
use crate::Error;
use crate::shader::Variant;

const THREADS: u32 = 256;

crate::params! {
    struct FillParams {
        words: u32,
        pair: [u32; 2],
        target: Range,
    }
}

/// The kernel.
pub fn variant() -> Variant {
    Variant::new(common::FILL, "ups_fill").params::<FillParams>().constant("UPS_THREADS", THREADS)
}

impl Planner<'_> {
    /// Fills `range` with the two words of `pair` in turn.
    pub fn fill(&mut self, range: Range, pair: [u32; 2]) -> Result<(), Error> {
        for (first, words) in self.windows(range.size() / 4, THREADS, 4, 0)? {
            let target = range.part(4 * first, 4 * words);
            let params = FillParams { words: words as u32, pair, target };
            self.dispatch(variant(), workgroups(words, THREADS)?, &params)?;
        }
        Ok(())
    }
}
