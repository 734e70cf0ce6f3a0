//! How items are made of the input.

use upsweep_kernels::internal::shaders::scan::{heads, load};
use upsweep_kernels::internal::{Arguments, Range, Variant};
use upsweep_kernels::params;

use crate::stage::{Stage, Window};

/// The elements as they are.
pub struct Elements;

impl Stage for Elements {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::ELEMENTS)
    }
}

params! {
    /// The elements, in segments that start at each flag.
    pub(crate) struct Heads {
        heads: Range,
    }
}

impl Stage for Heads {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::SEGMENTS).choose(heads::FLAGS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        // A reverse scan reads the flag after the last element.
        arguments.with(&Self { heads: Window { len: window.len + 1, ..window }.of(self.heads, 1) })
    }
}

params! {
    /// The elements, in segments of one length.
    pub(crate) struct Rows {
        /// A multiplier, a rotation to the right and a bound: they take exactly the multiples of the
        /// length to at most the bound (Granlund and Montgomery's test).
        divisor: [u32; 3],
    }
}

impl Rows {
    pub(crate) fn new(length: u32) -> Self {
        let odd = length >> length.trailing_zeros();
        // Each of Newton's steps doubles the correct bits of the inverse, from 3.
        let inverse =
            (0..4).fold(odd, |x, _| x.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(x))));
        Self { divisor: [inverse, length.trailing_zeros(), u32::MAX / length] }
    }
}

impl Stage for Rows {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::SEGMENTS).choose(heads::ROWS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(self)
    }
}

params! {
    /// The elements of a matrix, whose columns start a segment in each block of rows.
    pub(crate) struct Blocks {
        /// The elements in a block.
        period: u32,
    }
}

impl Stage for Blocks {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::SEGMENTS).choose(heads::BLOCKS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(self)
    }
}

params! {
    /// 1 for each flag that is set.
    pub(crate) struct Flags {
        flags: Range,
    }
}

impl Stage for Flags {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::FLAGS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, window: Window) -> Arguments {
        arguments.with(&Self { flags: window.of(self.flags, 1) })
    }
}

/// 1 for the last element of each run.
pub(crate) struct RunEnds;

impl Stage for RunEnds {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::RUN_ENDS)
    }

    fn compacts(&self) -> bool {
        true
    }
}
