//! The parts that read a job's input; see `scan/load.wgsl`.
//!
//! [`Words`] and [`Call`] say what value an element stands for. The others say where its flag comes from: the flag
//! that starts a segment in a scan, or that keeps an element in a compaction.

use upsweep_kernels::internal::shaders::scan::{scan_element, scan_flags};
use upsweep_kernels::internal::{
    Arguments, ElementType, Planner, Range, UserFunction, Variant, Wanted, check_moved_words,
    element_of, with_len,
};
use upsweep_kernels::{Error, Slice, params};

use super::layout::Layout;
use super::part::{KernelPart, Span};

/// Takes each element as it is stored.
pub(crate) struct Words;

impl KernelPart for Words {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_element::WORDS)
    }
}

params! {
    struct CallParams {
        /// The function's third argument, or none if it takes fewer.
        parameters: Range,
    }
}

/// What a caller's function gives for an element.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    /// The value that is scanned or reduced.
    Map,
    /// The flag that keeps the element in a compaction.
    Predicate,
}

/// Passes each element to a caller's map or predicate.
pub(crate) struct Call<'a> {
    pub(crate) role: Role,
    pub(crate) function: &'a UserFunction,
    pub(crate) parameters: Range,
}

impl<'a> Call<'a> {
    /// Returns the WGSL type that a function must take, for elements of type `ty` that are stored as `layout`. Fails
    /// if the elements are too large to pass to a function.
    pub(crate) fn argument(
        argument: &'static str,
        ty: ElementType,
        layout: Layout,
    ) -> Result<Wanted<'static>, Error> {
        if layout.words > UserFunction::MAX_WORDS {
            let reason =
                format!("it has {} bytes: keep to {}", layout.size(), 4 * UserFunction::MAX_WORDS);
            return Err(Error::InvalidArgument { argument, reason });
        }
        Ok(ty.format.map_or(Wanted::Words(layout.words), Wanted::Number))
    }

    /// Returns the call of `function`, if there is one. Fails unless `parameters` are given exactly when there is a
    /// function that takes them.
    pub(crate) fn checked(
        planner: &mut Planner<'_>,
        role: Role,
        function: Option<&'a UserFunction>,
        parameters: Option<Slice<'_>>,
    ) -> Result<Option<Self>, Error> {
        let parameters = planner.parameters(function, parameters)?;
        Ok(function.map(|function| Self { role, function, parameters }))
    }
}

impl KernelPart for Call<'_> {
    fn describe(&self, variant: Variant) -> Variant {
        let choice = match self.role {
            Role::Map => scan_element::MAPPED,
            Role::Predicate => scan_flags::PREDICATE,
        };
        variant.choose(choice).user_code(self.function.code.clone()).params::<CallParams>()
    }

    fn arguments(&self, arguments: Arguments, _: Span) -> Arguments {
        arguments.with(&CallParams { parameters: self.parameters })
    }

    fn function(&self) -> Option<&UserFunction> {
        Some(self.function)
    }
}

/// Gives the elements no flags. Partial totals need none either, because they are stored with their head flags.
pub(crate) struct NoFlags;

impl KernelPart for NoFlags {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_flags::NONE)
    }
}

params! {
    struct FlagParams {
        flags: Range,
    }
}

/// Reads the flags from an array, in which each has `bits` bits.
pub(crate) struct Flags {
    pub(crate) flags: Range,
    pub(crate) bits: u32,
}

impl Flags {
    /// Checks the first `len` of the caller's flags. The length of `slice` counts flags, not words.
    pub(crate) fn checked(
        planner: &mut Planner<'_>,
        argument: &'static str,
        slice: Slice<'_>,
        bits: u32,
        len: u64,
    ) -> Result<Self, Error> {
        if let Some(element) = element_of(slice).filter(|it| 8 * it.size != bits as usize) {
            let reason = format!(
                "it is an array of {element}, but each flag has {bits} bits: leave out `byte_flags`"
            );
            return Err(Error::InvalidArgument { argument, reason });
        }
        let words = |flags: u64| flags.div_ceil((32 / bits).into());
        let in_words = with_len(slice, words(slice.len()));
        let flags = planner.input(argument, in_words, 4, words(len.min(slice.len())))?;
        if slice.len() < len {
            return Err(Error::TooShort { argument, len: slice.len(), needed: len });
        }
        Ok(Self { flags, bits })
    }
}

impl KernelPart for Flags {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(scan_flags::ARRAY)
            .params::<FlagParams>()
            .constant("UPS_FLAG_BITS", self.bits)
    }

    fn arguments(&self, arguments: Arguments, Span { first, len }: Span) -> Arguments {
        // A span starts at a tile, and so at a whole word of flags. The extra word is for a reverse scan, which reads
        // the flag after the span's last element.
        let per_word = u64::from(32 / self.bits);
        let words = Span { first: first / per_word, len: len / per_word + 1 };
        arguments.with(&FlagParams { flags: words.of(self.flags, 1) })
    }
}

params! {
    /// Starts a segment at each multiple of a row length.
    pub(crate) struct Rows {
        /// A multiplier, a rotation to the right and a bound, for Granlund and Montgomery's divisibility test. An index
        /// that is multiplied and rotated is at most the bound exactly when the row length divides it.
        divisor: [u32; 3],
    }
}

impl Rows {
    pub(crate) fn new(length: u32) -> Self {
        let odd = length >> length.trailing_zeros();
        // The multiplier is the inverse of the length's odd part, modulo 2^32. An odd number is its own inverse in the
        // lowest 3 bits, and each Newton step doubles the number of correct bits.
        let inverse =
            (0..4).fold(odd, |x, _| x.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(x))));
        Self { divisor: [inverse, length.trailing_zeros(), u32::MAX / length] }
    }
}

impl KernelPart for Rows {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_flags::ROWS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Span) -> Arguments {
        arguments.with(self)
    }
}

params! {
    /// Starts a segment in every column of a matrix, at the first row of each block of rows.
    pub(crate) struct Blocks {
        /// The number of elements in a block.
        period: u32,
    }
}

impl KernelPart for Blocks {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_flags::BLOCKS).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Span) -> Arguments {
        arguments.with(self)
    }
}

params! {
    struct KeyParams {
        keys: Range,
        /// The index, among the bound keys, of the key of the dispatch's first element: 0 or 1.
        keys_lead: u32,
        /// The index of the last bound key.
        last_key: u32,
    }
}

/// Starts a segment or a run wherever the key changes. A key has `words` words.
#[derive(Default)]
pub(crate) struct Keys {
    pub(crate) keys: Range,
    pub(crate) words: u32,
    pub(crate) are_floats: bool,
}

impl KernelPart for Keys {
    fn describe(&self, variant: Variant) -> Variant {
        variant
            .choose(scan_flags::KEYS)
            .params::<KeyParams>()
            .constant("UPS_KEY_WORDS", self.words)
            .specialize("UPS_KEYS_ARE_FLOATS", self.are_floats)
    }

    fn arguments(&self, arguments: Arguments, Span { first, len }: Span) -> Arguments {
        // The binding includes one more key on each side, so that the span's ends can be compared with them.
        let lead = first.min(1);
        let keys = Span { first: first - lead, len: lead + len + 1 }.of(self.keys, self.words);
        let last_key = (keys.size() / self.element_size()).saturating_sub(1) as u32;
        arguments.with(&KeyParams { keys, keys_lead: lead as u32, last_key })
    }

    fn element_size(&self) -> u64 {
        4 * u64::from(self.words)
    }
}

/// The keys that a caller has given to `by_key`, and their type, before they are checked.
#[derive(Clone, Debug)]
pub(crate) struct KeySlice<'a>(Slice<'a>, ElementType);

impl<'a> KeySlice<'a> {
    pub(crate) fn of(keys: Slice<'a>, ty: ElementType) -> Self {
        Self(keys, ty)
    }

    pub(crate) fn slice(&self) -> Slice<'a> {
        self.0
    }

    /// Checks the first `len` keys.
    pub(crate) fn checked(&self, planner: &mut Planner<'_>, len: u64) -> Result<Keys, Error> {
        let words = self.1.words("keys")?;
        check_moved_words("keys", words)?;
        let keys = planner.input("keys", self.0, 4 * u64::from(words), len)?;
        Ok(Keys { keys, words, are_floats: self.1.is_float() })
    }
}
