//! The copy kernel, and the detour that it gives small operands.

use upsweep_shaders::common;
use upsweep_slicing::{window, workgroups};

use super::planner::Planner;
use super::range::{Memory, Range};
use crate::Error;
use crate::shader::Variant;
use crate::tuning::Shape;

const SHAPE: Shape = Shape { threads: 256, items: 4 };

crate::params! {
    struct CopyParams {
        words: u32,
        source: Range,
        copy: Range,
    }
}

pub(crate) fn variant() -> Variant {
    Variant::new(common::COPY_WORDS, "ups_copy_words").params::<CopyParams>().shape(SHAPE)
}

impl Planner<'_> {
    /// Copies all of `source` to the start of `copy`, however many bindings that takes.
    pub fn copy(&mut self, source: Range, copy: Range) -> Result<(), Error> {
        for (first, words) in self.windows(source.size / 4, SHAPE.tile(), 4, 0)? {
            let [source, copy] = [source, copy].map(|range| range.part(4 * first, 4 * words));
            let params = CopyParams { words: words as u32, source, copy };
            self.dispatch(variant(), workgroups(words, SHAPE.tile())?, &params)?;
        }
        Ok(())
    }

    /// Browsers refuse overlapping bindings in a buffer that is written. So a count or result is replaced by
    /// a private twin, copied in before the other steps or out after, if its binding would overlap a
    /// neighbour's, or if it is written to a buffer in which any two would.
    pub(super) fn detour_crowded_operands(&mut self) -> Result<(), Error> {
        let alignment = self.profile().alignment();
        let windows = self.operands.iter().map(|it| window(it.offset, it.size, alignment));
        let windows = windows.collect::<Result<Vec<_>, _>>()?;
        for (index, own) in windows.iter().enumerate() {
            let operand = &self.operands[index];
            let mates = (0..windows.len()).filter(|&it| self.operands[it].buffer == operand.buffer);
            let touches = |one: usize| {
                mates.clone().any(|it| it != one && windows[it].overlaps(&windows[one]))
            };
            let is_crowded = touches(index) || operand.written && mates.clone().any(touches);
            if !operand.small || !is_crowded {
                continue;
            }
            let (memory, written) = (Memory::Operand(index), operand.written);
            let original = Range { memory, offset: operand.offset, size: operand.size, alignment };
            // The twin keeps the lead, because the steps' parameters already hold it.
            let twin = self.private(own.size / 4).part(own.lead.into(), original.size);
            let bound = self.steps.iter_mut().flat_map(|step| &mut step.arguments.bindings);
            for (_, range) in bound.filter(|(_, range)| range.memory == memory) {
                *range = twin.part(range.offset - original.offset, range.size);
            }
            if written {
                self.copy(twin, original)?;
            } else {
                self.copy(original, twin)?;
                self.steps.rotate_right(1);
            }
        }
        Ok(())
    }
}
