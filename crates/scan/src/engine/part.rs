//! The interface of the interchangeable parts of a kernel.
//!
//! A part is the Rust side of one `#choice` in the shaders. It picks an alternative, and supplies the constants,
//! parameters and bindings that this alternative uses.

use upsweep_kernels::internal::{Arguments, Range, UserFunction, Variant};

/// One way to load elements, to find their flags, or to store results.
pub trait KernelPart {
    /// Makes the part's choices in `variant`, and adds its constants and its parameter struct.
    fn describe(&self, variant: Variant) -> Variant;

    /// Adds the values of the part's parameter struct, for a dispatch that binds `span`.
    fn arguments(&self, arguments: Arguments, _span: Span) -> Arguments {
        arguments
    }

    /// The most bytes that the part binds for each element. This limits how many elements one dispatch can take.
    fn element_size(&self) -> u64 {
        4
    }

    /// The caller's map or predicate, if the part calls one.
    fn function(&self) -> Option<&UserFunction> {
        None
    }

    /// Whether the part reads the job's total. Such a job needs two passes, because the total must be known first.
    fn needs_total(&self) -> bool {
        false
    }
}

/// A range of element indices, usually the elements that one dispatch binds.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(crate) first: u64,
    pub(crate) len: u64,
}

impl Span {
    /// The first `len` elements.
    pub(crate) fn whole(len: impl Into<u64>) -> Self {
        Self { first: 0, len: len.into() }
    }

    /// Returns the part of `range` that holds these elements, if each has `words` words.
    pub fn of(self, range: Range, words: u32) -> Range {
        let size = 4 * u64::from(words);
        range.part(self.first * size, self.len * size)
    }
}
