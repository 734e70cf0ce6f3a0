//! How the elements of an input or an output are stored: as whole words, or packed several to a word. Packed
//! elements are 16-bit floats or, in a compaction alone, integers of 8 or 16 bits.

use upsweep_kernels::Error;
use upsweep_kernels::internal::{ElementType, Format, Range};

use super::part::Span;

/// How one element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The number of words that a kernel sees in an element. A packed number is widened to one word when it is loaded.
    pub(crate) words: u32,
    /// For 16-bit floats, the number of bits in their fraction, which tells `F16` from `Bf16`. Zero for other types.
    pub(crate) fraction: u32,
    /// The format of packed integers.
    pub(crate) integer: Option<Format>,
}

impl Layout {
    /// The layout of an element of `words` whole words.
    pub fn words(words: u32) -> Self {
        Self { words, fraction: 0, integer: None }
    }

    /// The layout of an element that is `numbers` numbers of this format.
    pub(crate) fn numbers(format: Format, numbers: u32) -> Self {
        let fraction = if format.bits == 16 { format.fraction } else { 0 };
        Self { words: numbers * format.words(), fraction, integer: None }
    }

    /// The layout of `ty`. Fails, naming `argument`, unless the type is a 16-bit float or a whole number of words.
    pub(crate) fn of(argument: &'static str, ty: ElementType) -> Result<Self, Error> {
        match ty.format.filter(|format| format.is_float()) {
            Some(format) => Ok(Self::numbers(format, 1)),
            None => ty.words(argument).map(Self::words),
        }
    }

    /// The layout of `ty` in a compaction, which also takes any other type of 1 or 2 bytes, as an integer.
    pub(crate) fn compacted(argument: &'static str, ty: ElementType) -> Result<Self, Error> {
        if ty.is_float() || !matches!(ty.size, 1 | 2) {
            return Self::of(argument, ty);
        }
        let integer = ty.format.unwrap_or(Format::unsigned(8 * ty.size as u32));
        Ok(Self { integer: Some(integer), ..Self::words(1) })
    }

    /// The number of bits in which one of the element's words is stored.
    pub(crate) fn bits(self) -> u32 {
        self.integer.map_or(if self.fraction == 0 { 32 } else { 16 }, |it| it.bits)
    }

    /// Whether the element is made of numbers that are narrower than a word.
    pub(crate) fn is_packed(self) -> bool {
        self.bits() < 32
    }

    /// The size of a stored element, in bytes.
    pub(crate) fn size(self) -> u64 {
        u64::from(self.words) * u64::from(self.bits() / 8)
    }

    /// Returns the array of such elements that lies in `range`.
    pub fn at(self, range: Range) -> Stored {
        Stored { range, layout: self }
    }
}

/// An input or an output: a range of a buffer, and the layout of its elements.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub(crate) range: Range,
    pub(crate) layout: Layout,
}

impl Stored {
    /// Returns the whole words that hold `span`, and 1 if the span starts in the upper half of the first word, or else
    /// 0.
    pub(crate) fn part(self, span: Span) -> (Range, u32) {
        let size = self.layout.size();
        let (start, lead) = (span.first * size / 4 * 4, span.first * size % 4);
        (self.range.part(start, (lead + span.len * size).next_multiple_of(4)), lead as u32 / 2)
    }
}
