//! What the kernels combine. An item is a value of the operator, together with a head flag in a segmented scan or with
//! run counts in a reduction by key; see `scan/operator.wgsl`.

use upsweep_kernels::internal::shaders::scan::scan_item;
use upsweep_kernels::internal::{Profile, Variant};
use upsweep_kernels::params;

use super::operator::Operator;

/// The most words in a value. The parameters have room for an initial value of this size.
pub(crate) const MAX_WORDS: usize = 32;

params! {
    pub(crate) struct ItemParams {
        /// 1 if `initial` replaces the identity at the start of the input and of each segment.
        has_initial: u32,
        /// Always zero, but the shader compiler cannot know that. It keeps fast math from regrouping float operations.
        zero: u32,
        /// The sign bit of the zero that a float sum has as its identity.
        zero_sign: u32,
        /// The initial value, with a 16-bit float widened to `f32`.
        initial: [u32; MAX_WORDS],
    }
}

/// What an item has besides its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    /// Nothing.
    Plain,
    /// A word that says whether a segment starts among its elements.
    Segmented,
    /// The number of runs that have ended and, for the operator of argmin and argmax, the index at which the open run
    /// starts.
    Keyed,
}

/// An operator, its initial value, and the kind of item that it works on.
#[derive(Clone, Debug)]
pub struct Items {
    pub(crate) operator: Operator,
    pub(crate) kind: Item,
    /// Whether a float sum starts from -0, with no initial value. An empty sum must then be corrected to +0.
    pub(crate) starts_negative: bool,
    /// Whether each segment of an exclusive float sum starts from +0, with no initial value.
    pub(crate) starts_positive: bool,
    pub(crate) params: ItemParams,
}

impl Items {
    /// Returns plain items, which start from the value in the first bytes of `initial`, or else from the identity.
    pub fn new(operator: Operator, initial: Option<&[u8]>) -> Self {
        let mut params = ItemParams { has_initial: initial.is_some().into(), ..Default::default() };
        match initial.map_or(&[][..], |bytes| &bytes[..operator.layout().size() as usize]) {
            &[low, high] => {
                params.initial[0] =
                    widened(u16::from_ne_bytes([low, high]), operator.layout().fraction);
            }
            bytes => {
                bytemuck::cast_slice_mut(&mut params.initial)[..bytes.len()].copy_from_slice(bytes)
            }
        }
        Self { operator, kind: Item::Plain, starts_negative: false, starts_positive: false, params }
    }

    /// Makes -0 the identity of a float sum, so that a sum of nothing but -0 is -0. An exclusive scan cannot use this,
    /// because its first result is the identity and must be +0.
    pub(crate) fn keeping_negative_zero(mut self) -> Self {
        if self.operator.is_float_sum() {
            self.params.zero_sign = 1 << 31;
            self.starts_negative = self.params.has_initial == 0;
        }
        self
    }

    /// Adds head flags, for a scan that restarts at each segment.
    pub(crate) fn segmented(self, inclusive: bool) -> Self {
        let starts_positive =
            !inclusive && self.operator.is_float_sum() && self.params.has_initial == 0;
        Self { kind: Item::Segmented, starts_positive, ..self }
    }

    /// Returns the items for computing partial totals, which must not include the initial value.
    pub(crate) fn without_initial(&self) -> Self {
        Self { params: ItemParams { has_initial: 0, ..self.params }, ..self.clone() }
    }

    /// The number of words in an item.
    pub(crate) fn words(&self) -> u32 {
        let extra_words = match self.kind {
            Item::Plain => 0,
            Item::Segmented => 1,
            Item::Keyed => 1 + u32::from(matches!(self.operator, Operator::HighestScore { .. })),
        };
        self.operator.words() + extra_words
    }

    /// Whether items may be combined in any order. A caller's operator is never assumed to commute.
    pub(crate) fn commute(&self) -> bool {
        self.kind == Item::Plain && !matches!(self.operator, Operator::User(_))
    }

    /// Adds the choices, constants and parameter struct of the operator and the items to `variant`.
    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let may_have_initial = self.params.has_initial != 0 || self.kind != Item::Segmented;
        let kind = match self.kind {
            Item::Plain => scan_item::PLAIN,
            Item::Segmented => scan_item::SEGMENTED,
            Item::Keyed => scan_item::KEYED,
        };
        self.operator
            .describe(variant, profile)
            .choose(kind)
            .params::<ItemParams>()
            .constant("UPS_VALUE_WORDS", self.operator.words())
            .constant("UPS_ITEM_WORDS", self.words())
            .constant("UPS_HAS_FAST_MATH", profile.has_fast_math().into())
            .specialize("UPS_STARTS_NEGATIVE", self.starts_negative)
            .specialize("UPS_STARTS_POSITIVE", self.starts_positive)
            .specialize("UPS_MAY_HAVE_INITIAL", may_have_initial)
    }
}

/// Converts a 16-bit float with `fraction` bits of fraction to the bits of an `f32`, as the shaders do on load.
fn widened(half: u16, fraction: u32) -> u32 {
    let (sign, size) = (u32::from(half & 0x8000) << 16, u32::from(half & 0x7fff));
    sign | match (fraction, size) {
        (7, _) => size << 16,
        (_, 0x7c00..) => (size << 13) | f32::INFINITY.to_bits(),
        _ => (f32::from_bits(size << 13) * 2f32.powi(112)).to_bits(),
    }
}
