//! The kernel that copies a range, and its use to move small operands away from their neighbours.
//!
//! A plan is dispatches only, so that it can be recorded inside a compute pass. It therefore copies with a kernel,
//! and not with `copy_buffer_to_buffer`.

use upsweep_shaders::common;
use upsweep_slicing::{window, workgroups};

use super::planner::Planner;
use crate::Error;
use crate::range::{Memory, Range};
use crate::shader::Variant;
use crate::tuning::Shape;

const SHAPE: Shape = Shape { threads: 256, items: 4 };

crate::params! {
    struct CopyParams {
        /// The number of words to copy.
        words: u32,
        /// The range to read.
        source: Range,
        /// The range to write.
        copy: Range,
    }
}

/// Returns the copy kernel.
pub(crate) fn variant() -> Variant {
    Variant::new(common::COPY_WORDS, "ups_copy_words").params::<CopyParams>().shape(SHAPE)
}

impl Planner<'_> {
    /// Adds steps that copy all of `source` to the start of `copy`. The ranges may be larger than one binding.
    pub fn copy(&mut self, source: Range, copy: Range) -> Result<(), Error> {
        for (first, words) in self.windows(source.size / 4, SHAPE.tile(), 4, 0)? {
            let [source, copy] = [source, copy].map(|range| range.part(4 * first, 4 * words));
            let params = CopyParams { words: words as u32, source, copy };
            self.dispatch(variant(), workgroups(words, SHAPE.tile())?, &params)?;
        }
        Ok(())
    }

    /// Lets a small operand, such as a count or a total, lie right beside other operands in one buffer.
    ///
    /// Bindings start at aligned offsets, so those of close neighbours overlap, and browsers refuse overlapping
    /// bindings in a buffer that is written. So the steps use a private copy of a small operand, which is copied in
    /// before them or out after them, in two cases:
    ///
    /// - Its binding would overlap that of another operand.
    /// - It is written, and any two operands in its buffer have overlapping bindings. Those are allowed only while
    ///   nothing in the dispatch writes to the buffer.
    pub(super) fn relocate_crowded_operands(&mut self) -> Result<(), Error> {
        let alignment = self.profile().alignment();
        let windows = self.layout.operands.iter().map(|it| window(it.offset, it.size, alignment));
        let windows = windows.collect::<Result<Vec<_>, _>>()?;
        // An operand that has been moved no longer crowds the others.
        let mut in_place = Vec::from_iter(0..windows.len());
        for (index, own) in windows.iter().enumerate() {
            let operand = &self.layout.operands[index];
            let in_same_buffer = in_place
                .iter()
                .copied()
                .filter(|&it| self.layout.operands[it].buffer == operand.buffer);
            let overlaps_another = |one: usize| {
                in_same_buffer.clone().any(|it| it != one && windows[it].overlaps(&windows[one]))
            };
            let is_crowded = overlaps_another(index)
                || operand.written && in_same_buffer.clone().any(overlaps_another);
            if !operand.small || !is_crowded {
                continue;
            }
            in_place.retain(|&it| it != index);
            let (memory, written) = (Memory::Operand(index), operand.written);
            let original = Range { memory, offset: operand.offset, size: operand.size, alignment };
            // The copy lies as far into its binding as the original, because the steps' parameters already hold
            // that offset.
            let private_copy = self.private(own.size / 4).part(own.lead.into(), original.size);
            let bound = self.layout.steps.iter_mut().flat_map(|step| &mut step.arguments.bindings);
            for (_, range) in bound.filter(|(_, range)| range.memory == memory) {
                *range = private_copy.part(range.offset - original.offset, range.size);
            }
            if written {
                self.copy(private_copy, original)?;
            } else {
                self.copy(original, private_copy)?;
                // The copy is a single step, and must run first.
                self.layout.steps.rotate_right(1);
            }
        }
        Ok(())
    }
}
