//! The kernel that fills a range. A plan is dispatches only, so it cannot use `clear_buffer`.

use upsweep_shaders::common;
use upsweep_slicing::workgroups;

use super::planner::Planner;
use crate::range::Range;
use crate::shader::Variant;
use crate::slice::Buffer;
use crate::{Context, Error, Slice};

const THREADS: u32 = 256;

crate::params! {
    struct FillParams {
        /// The number of words to write.
        words: u32,
        /// The values of the even words and of the odd words.
        pair: [u32; 2],
        /// The range to write.
        target: Range,
    }
}

/// Returns the fill kernel.
pub fn variant() -> Variant {
    Variant::new(common::FILL, "ups_fill").params::<FillParams>().constant("UPS_THREADS", THREADS)
}

impl Planner<'_> {
    /// Adds steps that fill `range` with the two words of `pair` in turn, which lets the value be 64 bits wide. The
    /// range may be larger than one binding.
    pub fn fill(&mut self, range: Range, pair: [u32; 2]) -> Result<(), Error> {
        for (first, words) in self.windows(range.size() / 4, THREADS, 4, 0)? {
            let target = range.part(4 * first, 4 * words);
            let params = FillParams { words: words as u32, pair, target };
            self.dispatch(variant(), workgroups(words, THREADS)?, &params)?;
        }
        Ok(())
    }
}

impl<'a> Planner<'a> {
    /// Lays out a whole plan that clears `array`, whose elements have `size` bytes.
    pub fn of_zeros(context: &'a Context, array: Slice<'_>, size: usize) -> Result<Self, Error> {
        let (mut planner, size) = (Self::new(context, "upsweep fill"), size as u64);
        // The rest of the last word of a sequence's own array belongs to nobody else.
        if !array.len().wrapping_mul(size).is_multiple_of(4)
            && !matches!(array.buffer, Buffer::Temporary(_))
        {
            let reason = "it ends inside a word: make its size a multiple of 4 bytes".into();
            return Err(Error::InvalidArgument { argument: "array", reason });
        }
        let range = planner.output("array", array, size, array.len())?;
        planner.fill(range, [0; 2]).map(|()| planner)
    }
}
