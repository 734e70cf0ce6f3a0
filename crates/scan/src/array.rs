//! How the elements of an input or an output are stored.

use upsweep_kernels::Error;
use upsweep_kernels::internal::shaders::scan::output;
use upsweep_kernels::internal::{Arguments, ElementType, Format, Range, Variant};
use upsweep_kernels::params;

use crate::stage::{Stage, Window};

/// An element of some words, as the kernels see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub(crate) words: u32,
    /// That of the 16-bit floats that its words are stored as, or else zero.
    pub(crate) fraction: u32,
}

impl Layout {
    /// Stored as they are.
    pub fn words(words: u32) -> Self {
        Self { words, fraction: 0 }
    }

    pub(crate) fn numbers(format: Format, numbers: u32) -> Self {
        let fraction = if format.bits == 16 { format.fraction } else { 0 };
        Self { words: numbers * format.words(), fraction }
    }

    /// That of a float of 16 bits, or of any type of whole words.
    pub(crate) fn of(argument: &'static str, ty: ElementType) -> Result<Self, Error> {
        match ty.format.filter(|format| format.is_float()) {
            Some(format) => Ok(Self::numbers(format, 1)),
            None => ty.words(argument).map(Self::words),
        }
    }

    pub(crate) fn is_packed(self) -> bool {
        self.fraction != 0
    }

    /// In bytes.
    pub(crate) fn size(self) -> u64 {
        u64::from(self.words) * if self.is_packed() { 2 } else { 4 }
    }

    /// The array of these in `range`.
    pub fn at(self, range: Range) -> Array {
        Array { range, layout: self }
    }
}

/// An input or an output.
#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub(crate) range: Range,
    pub(crate) layout: Layout,
}

impl Array {
    /// The words that hold `window`, and 1 if it starts in the middle of the first.
    pub(crate) fn part(self, window: Window) -> (Range, u32) {
        let size = self.layout.size();
        let (start, lead) = (window.first * size / 4 * 4, window.first * size % 4);
        (self.range.part(start, (lead + window.len * size).next_multiple_of(4)), lead as u32 / 2)
    }
}

params! {
    struct OutputParams {
        output: Range,
        output_lead: u32,
    }
}

/// As a store's output.
impl Stage for Array {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(if self.layout.is_packed() { output::HALVES } else { output::WORDS })
            .params::<OutputParams>()
            .constant("UPS_OUTPUT_WORDS", self.layout.words)
            .constant("UPS_OUTPUT_FRACTION", self.layout.fraction)
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        let (output, output_lead) = self.part(window);
        arguments.with(&OutputParams { output, output_lead })
    }
}
