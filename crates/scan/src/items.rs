//! The operator of a scan, on values and on what goes with them.

use upsweep_kernels::internal::shaders::scan::item;
use upsweep_kernels::internal::{Profile, Variant};
use upsweep_kernels::params;

use crate::operator::Operator;

/// The widest value, which is as much as the parameters can hold for an initial value.
pub(crate) const MAX_WORDS: usize = 32;

params! {
    pub(crate) struct ItemParams {
        has_initial: u32,
        /// A zero that the compiler cannot see.
        zero: u32,
        /// The sign of the zero from which a float sum starts.
        zero_sign: u32,
        initial: [u32; MAX_WORDS],
    }
}

/// What an item has besides its value; see `scan/item`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Plain,
    Segmented,
    Keyed,
}

/// What a scan combines.
#[derive(Clone, Debug)]
pub struct Items {
    pub(crate) operator: Operator,
    pub(crate) kind: Item,
    /// See `scan/operator.wgsl`.
    pub(crate) starts_negative: bool,
    pub(crate) starts_positive: bool,
    pub(crate) params: ItemParams,
}

impl Items {
    /// Values alone, which start from the first bytes of `initial` or else from the identity.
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

    /// The same, but a float sum of nothing but -0 is -0. An exclusive scan cannot have that, as its
    /// first result is the zero that it starts from.
    pub(crate) fn keeping_negative_zero(mut self) -> Self {
        if self.operator.is_float_sum() {
            self.params.zero_sign = 1 << 31;
            self.starts_negative = self.params.has_initial == 0;
        }
        self
    }

    /// Makes them the items of a scan that restarts at each segment.
    pub(crate) fn segmented(self, inclusive: bool) -> Self {
        let starts_positive =
            !inclusive && self.operator.is_float_sum() && self.params.has_initial == 0;
        Self { kind: Item::Segmented, starts_positive, ..self }
    }

    /// The same for partial totals, which do not include the initial value.
    pub(crate) fn without_initial(&self) -> Self {
        Self { params: ItemParams { has_initial: 0, ..self.params }, ..self.clone() }
    }

    pub(crate) fn words(&self) -> u32 {
        let besides = match self.kind {
            Item::Plain => 0,
            Item::Segmented => 1,
            Item::Keyed => 2,
        };
        self.operator.words() + besides
    }

    pub(crate) fn commute(&self) -> bool {
        self.kind == Item::Plain && !matches!(self.operator, Operator::User(_))
    }

    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let may_have_initial = self.params.has_initial != 0 || self.kind != Item::Segmented;
        let file = match self.kind {
            Item::Plain => item::PLAIN,
            Item::Segmented => item::SEGMENTED,
            Item::Keyed => item::KEYED,
        };
        self.operator
            .describe(variant)
            .choose(file)
            .params::<ItemParams>()
            .constant("UPS_VALUE_WORDS", self.operator.words())
            .constant("UPS_ITEM_WORDS", self.words())
            .constant("UPS_HAS_FAST_MATH", profile.has_fast_math().into())
            .specialize("UPS_STARTS_NEGATIVE", self.starts_negative)
            .specialize("UPS_STARTS_POSITIVE", self.starts_positive)
            .specialize("UPS_MAY_HAVE_INITIAL", may_have_initial)
    }
}

/// As `ups_widened` in `core/half.wgsl`.
fn widened(half: u16, fraction: u32) -> u32 {
    let (sign, size) = (u32::from(half & 0x8000) << 16, u32::from(half & 0x7fff));
    sign | match (fraction, size) {
        (7, _) => size << 16,
        (_, 0x7c00..) => (size << 13) | f32::INFINITY.to_bits(),
        _ => (f32::from_bits(size << 13) * 2f32.powi(112)).to_bits(),
    }
}
