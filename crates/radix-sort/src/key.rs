//! Key types and their order.

use std::ops::Range;

use bytemuck::Pod;
use upsweep_kernels::{Error, internal, params};

/// The types that can be keys: `u32`, `i32`, `f32`, `u64`, `i64` and `f64`. None of them needs a
/// device feature. Floats order as their `total_cmp`, so NaNs are ordinary keys.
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

keys!(u32, i32, f32, u64, i64, f64);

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

/// How keys compare.
#[derive(Clone, Debug)]
pub struct Order {
    pub(crate) words: u32,
    pub(crate) signed: bool,
    pub(crate) float: bool,
    pub(crate) descending: bool,
    pub(crate) bits: Range<u32>,
}

impl Order {
    /// Ascending, by every bit.
    pub fn of<K: Key>() -> Self {
        let format = internal::Format::of::<K>();
        let (words, signed, float) = (format.words(), format.has_sign(), format.is_float());
        Self { words, signed, float, descending: false, bits: 0..format.bits }
    }

    /// By these bits alone.
    #[must_use]
    pub fn bits(self, bits: Range<u32>) -> Self {
        Self { bits, ..self }
    }

    /// The parameters that describe this order.
    pub(crate) fn params(&self) -> Result<KeyParams, Error> {
        let (Range { start, end }, width) = (self.bits.clone(), 32 * self.words);
        if start > end || end > width {
            let reason =
                format!("{start}..{end} is not a range of the key's bits: keep within 0..{width}");
            return Err(Error::InvalidArgument { argument: "bits", reason });
        }
        let flip = if self.descending { u32::MAX } else { 0 };
        Ok(KeyParams {
            flip_low: flip,
            flip_high: flip ^ (u32::from(self.signed) << 31),
            low_bit: start % width,
            bits: end - start,
            ..KeyParams::default()
        })
    }
}
