//! Key types and their order.

use std::ops::Range;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::{Format, Variant};
use upsweep_kernels::{Bf16, Error, F16, internal, params};

/// A type that can be a key. None of these types needs a device feature.
///
/// The keys are `u32`, `i32`, `f32`, `u64`, `i64` and `f64`, and the types `u8`, `i8`, `u16`, `i16`, [`F16`] and
/// [`Bf16`], which are packed without padding. Floats compare as numbers unless you ask for the total order: -0 equals
/// +0, and every NaN is the largest key.
pub trait Key: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed: upsweep_kernels::internal::Formatted {}
}

macro_rules! keys {
    ($($ty:ty),*) => {$(
        impl Key for $ty {}
        impl sealed::Sealed for $ty {}
    )*};
}

keys!(u8, i8, u16, i16, F16, Bf16, u32, i32, f32, u64, i64, f64);

params! {
    /// Where the sort's kernels find their keys, and how those compare.
    pub(crate) struct KeyParams {
        /// Without a source, the keys are sorted in place. Without a target, the sorted keys are not written.
        source_keys: internal::Range,
        target_keys: internal::Range,
        /// These masks are XORed into a key's low and high word to make it order as an unsigned integer. They flip the
        /// sign bit of a signed key, and every bit for a descending order.
        flip_low: u32,
        flip_high: u32,
        /// The sort compares `bits` bits of that integer, from `low_bit` up.
        low_bit: u32,
        bits: u32,
    }
}

params! {
    /// The parameters with which `core/ordinal.wgsl` turns a key into its ordinal, the unsigned integer that orders as
    /// the key does.
    pub struct OrdinalParams {
        /// The mask that is XORed into a key, after a float has been made to order as a signed integer.
        flip: [u32; 2],
        /// The bits of +infinity in the keys' format, which tell the NaNs apart from the numbers.
        infinity: [u32; 2],
    }
}

/// How keys compare. Sorts, top-k, searches and merges share this definition.
#[derive(Clone, Debug)]
pub struct Order {
    /// The type of the keys.
    pub format: Format,
    /// Whether the highest key comes first.
    pub descending: bool,
    /// Whether floats compare as numbers, if the caller has said.
    numeric: Option<bool>,
    /// The bits that count, if the caller has named some.
    bits: Option<Range<u32>>,
}

impl Order {
    /// Returns the ascending order of `K`, in which floats compare as numbers.
    pub fn of<K: Key>() -> Self {
        Self::of_format(Format::of::<K>())
    }

    /// Returns the ascending order of keys of `format`, in which floats compare as numbers.
    pub fn of_format(format: Format) -> Self {
        Self { format, descending: false, numeric: None, bits: None }
    }

    /// Puts the highest key first.
    #[must_use]
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    /// Makes -0 equal to +0, and every NaN the highest float.
    #[must_use]
    pub fn numeric(self) -> Self {
        Self { numeric: Some(true), ..self }
    }

    /// Orders floats as their `total_cmp` does.
    #[must_use]
    pub fn total_order(self) -> Self {
        Self { numeric: Some(false), ..self }
    }

    /// Whether the keys are floats that compare as numbers. A range of bits implies the total order.
    pub fn is_numeric(&self) -> bool {
        self.format.is_float() && self.numeric.unwrap_or(self.bits.is_none())
    }

    /// Whether the sort's kernels can order the keys as they lie, without a pass that writes their ordinals.
    pub(crate) fn needs_no_ordinals(&self) -> bool {
        self.format.bits >= 32 && !(self.is_numeric() && self.bits.is_some())
    }

    fn bit_range(&self) -> Range<u32> {
        self.bits.clone().unwrap_or(0..self.format.bits)
    }

    /// Returns the order of the keys' ordinals, once those have been written as whole words.
    #[must_use]
    pub fn of_ordinals(&self) -> Self {
        Self::of_format(Format::unsigned(32 * self.format.words())).bits(self.bit_range())
    }

    /// Returns a variant of a kernel that imports `core/ordinal.wgsl`.
    pub fn variant(&self, file: File, entry: &'static str) -> Variant {
        Variant::new(file, entry)
            .params::<OrdinalParams>()
            .constant("UPS_BITS", self.format.bits)
            .specialize("UPS_ORDERS_FLOATS", self.format.is_float())
            .specialize("UPS_IS_NUMERIC", self.is_numeric())
    }

    /// Returns the first parameters of a kernel that [`variant`](Self::variant) has made.
    pub fn ordinal_params(&self) -> OrdinalParams {
        let top_bit = 1u64 << (self.format.bits - 1);
        let sign = if self.format.has_sign() { top_bit } else { 0 };
        let words = |number: u64| [number as u32, (number >> 32) as u32];
        OrdinalParams {
            flip: words(if self.descending { !sign } else { sign }),
            infinity: words(top_bit - (1 << self.format.fraction)),
        }
    }

    /// Compares only this range of bits.
    #[must_use]
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// Checks the range of bits, and returns the parameters that describe this order to the sort's kernels.
    pub(crate) fn params(&self) -> Result<KeyParams, Error> {
        let (Range { start, end }, width) = (self.bit_range(), self.format.bits);
        if start > end || end > width {
            let reason =
                format!("{start}..{end} is not a range of the key's bits: keep within 0..{width}");
            return Err(Error::InvalidArgument { argument: "bits", reason });
        }
        let flip = if self.descending { u32::MAX } else { 0 };
        Ok(KeyParams {
            flip_low: flip,
            flip_high: flip ^ (u32::from(self.format.has_sign()) << 31),
            low_bit: start % width,
            bits: end - start,
            ..KeyParams::default()
        })
    }
}
