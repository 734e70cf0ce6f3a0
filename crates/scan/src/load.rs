//! How items are made of the input.

use upsweep_kernels::internal::shaders::scan::{flag, heads, load};
use upsweep_kernels::internal::{Arguments, Planner, Range, Variant, with_len};
use upsweep_kernels::{Error, Slice, params};

use crate::stage::{Stage, Window};

/// The elements as they are.
pub(crate) struct Elements;

impl Stage for Elements {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(load::ELEMENTS)
    }
}

params! {
    struct FlagParams {
        flags: Range,
    }
}

/// Flags of `bits` each. They start segments or, in a compaction, keep elements.
pub(crate) struct Flags {
    pub(crate) flags: Range,
    pub(crate) bits: u32,
}

impl Flags {
    /// The first `len` of the caller's, whose slice counts flags.
    pub(crate) fn checked(
        planner: &mut Planner<'_>,
        argument: &'static str,
        slice: Slice<'_>,
        bits: u32,
        len: u64,
    ) -> Result<Self, Error> {
        let words = |flags: u64| flags.div_ceil((32 / bits).into());
        let in_words = with_len(slice, words(slice.len()));
        let flags = planner.input(argument, in_words, 4, words(len.min(slice.len())))?;
        if slice.len() < len {
            return Err(Error::TooShort { argument, len: slice.len(), needed: len });
        }
        Ok(Self { flags, bits })
    }
}

impl Stage for Flags {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(load::SEGMENTS)
            .choose(heads::FLAGS)
            .choose(flag::GIVEN)
            .params::<FlagParams>()
            .constant("UPS_FLAG_BITS", self.bits)
    }

    fn arguments(&self, arguments: Arguments, Window { first, len }: Window) -> Arguments {
        // A window starts at a tile, and so at a word. A reverse scan reads the flag after its end.
        let per_word = u64::from(32 / self.bits);
        let words = Window { first: first / per_word, len: len / per_word + 1 };
        arguments.with(&FlagParams { flags: words.of(self.flags, 1) })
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
    struct KeyParams {
        keys: Range,
        /// Where the window's first key lies among those bound, and the last of them.
        keys_lead: u32,
        last_key: u32,
    }
}

/// The elements, in segments that are runs of equal keys of `words` each.
#[derive(Default)]
pub(crate) struct Keys {
    pub(crate) keys: Range,
    pub(crate) words: u32,
    pub(crate) are_floats: bool,
}

impl Stage for Keys {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(load::SEGMENTS)
            .choose(heads::KEYS)
            .params::<KeyParams>()
            .constant("UPS_KEY_WORDS", self.words)
            .specialize("UPS_KEYS_ARE_FLOATS", self.are_floats)
    }

    fn arguments(&self, arguments: Arguments, Window { first, len }: Window) -> Arguments {
        let lead = first.min(1);
        let keys = Window { first: first - lead, len: lead + len + 1 }.of(self.keys, self.words);
        let last_key = (keys.size() / self.element_size()).saturating_sub(1) as u32;
        arguments.with(&KeyParams { keys, keys_lead: lead as u32, last_key })
    }

    fn element_size(&self) -> u64 {
        4 * u64::from(self.words)
    }
}
