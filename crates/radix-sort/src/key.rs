//! Key types and their order.

use std::ops::Range;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::{Format, Variant};
use upsweep_kernels::{Bf16, Error, F16, internal, params};

/// The types that can be keys: `u32`, `i32`, `f32`, `u64`, `i64` and `f64`, and packed two to a word
/// `u16`, `i16`, [`F16`] and [`Bf16`]. None of them needs a device feature. Floats compare as
/// numbers unless the total order is asked for: -0 equals +0, and every NaN is the largest key.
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

keys!(u16, i16, F16, Bf16, u32, i32, f32, u64, i64, f64);

params! {
    pub(crate) struct KeyParams {
        /// Without a source, the keys are sorted in place. Without a target, they are dropped.
        source_keys: internal::Range,
        target_keys: internal::Range,
        /// See `core/key`.
        flip_low: u32,
        flip_high: u32,
        low_bit: u32,
        bits: u32,
    }
}

params! {
    /// What `core/ordinal.wgsl` needs.
    pub struct OrdinalParams {
        /// XORed into a key that orders as an integer.
        flip: [u32; 2],
        /// A float's.
        infinity: [u32; 2],
    }
}

/// How keys compare.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Order {
    pub format: Format,
    pub descending: bool,
    /// Whether floats compare as numbers, if the caller has said.
    numeric: Option<bool>,
    /// The bits that count, if the caller has named some.
    bits: Option<Range<u32>>,
}

impl Order {
    /// Ascending, with floats compared as numbers.
    pub fn of<K: Key>() -> Self {
        Self::of_format(Format::of::<K>())
    }

    /// The same for a format.
    pub fn of_format(format: Format) -> Self {
        Self { format, descending: false, numeric: None, bits: None }
    }

    /// With the highest key first.
    #[must_use]
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    /// With -0 equal to +0, and every NaN the highest float.
    #[must_use]
    pub fn numeric(self) -> Self {
        Self { numeric: Some(true), ..self }
    }

    /// With floats in the order of their `total_cmp`.
    #[must_use]
    pub fn total_order(self) -> Self {
        Self { numeric: Some(false), ..self }
    }

    /// Whether the keys are floats that compare as numbers. A range of bits implies the total order.
    pub fn is_numeric(&self) -> bool {
        self.format.is_float() && self.numeric.unwrap_or(self.bits.is_none())
    }

    fn bit_range(&self) -> Range<u32> {
        self.bits.clone().unwrap_or(0..self.format.bits)
    }

    /// The order of the keys' ordinals, once those are whole words.
    #[must_use]
    pub fn of_ordinals(&self) -> Self {
        Self::of_format(Format::unsigned(32 * self.format.words())).bits(self.bit_range())
    }

    /// A kernel that imports `core/ordinal.wgsl`.
    pub fn variant(&self, file: File, entry: &'static str) -> Variant {
        Variant::new(file, entry)
            .params::<OrdinalParams>()
            .constant("UPS_BITS", self.format.bits)
            .specialize("UPS_ORDERS_FLOATS", self.format.is_float())
            .specialize("UPS_IS_NUMERIC", self.is_numeric())
    }

    /// The first parameters of such a kernel.
    pub fn ordinal_params(&self) -> OrdinalParams {
        let top_bit = 1u64 << (self.format.bits - 1);
        let sign = if self.format.has_sign() { top_bit } else { 0 };
        let words = |number: u64| [number as u32, (number >> 32) as u32];
        OrdinalParams {
            flip: words(if self.descending { !sign } else { sign }),
            infinity: words(top_bit - (1 << self.format.fraction)),
        }
    }

    /// By these bits alone.
    #[must_use]
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits: Some(bits), ..self }
    }

    /// The parameters that describe this order.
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
