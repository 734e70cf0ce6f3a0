//! The operator of a scan, on values and perhaps their segment flags.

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
        initial: [u32; MAX_WORDS],
    }
}

/// What a scan combines.
#[derive(Clone, Debug)]
pub struct Items {
    pub(crate) operator: Operator,
    pub(crate) is_segmented: bool,
    pub(crate) params: ItemParams,
}

impl Items {
    /// Values alone, which start from the bytes of `initial` or else from the identity.
    pub fn new(operator: Operator, initial: Option<&[u8]>) -> Self {
        let mut params = ItemParams { has_initial: initial.is_some().into(), ..Default::default() };
        let bytes = initial.unwrap_or_default();
        bytemuck::cast_slice_mut(&mut params.initial)[..bytes.len()].copy_from_slice(bytes);
        Self { operator, is_segmented: false, params }
    }

    pub(crate) fn words(&self) -> u32 {
        self.operator.words() + u32::from(self.is_segmented)
    }

    pub(crate) fn commute(&self) -> bool {
        !self.is_segmented && !matches!(self.operator, Operator::User { .. })
    }

    /// Whether two copies of the code give the very same bits. The built-in operators pin each float
    /// operation for that, but fast math is free to rewrite those within a caller's operator.
    pub(crate) fn repeat_exactly(&self, profile: &Profile) -> bool {
        !profile.has_fast_math()
            || !matches!(&self.operator, Operator::User { source, .. } if source.has_floats)
    }

    pub(crate) fn describe(&self, variant: Variant, profile: &Profile) -> Variant {
        let may_have_initial = self.params.has_initial != 0 || !self.is_segmented;
        self.operator
            .describe(variant)
            .choose(if self.is_segmented { item::SEGMENTED } else { item::PLAIN })
            .params::<ItemParams>()
            .constant("UPS_VALUE_WORDS", self.operator.words())
            .constant("UPS_ITEM_WORDS", self.words())
            .constant("UPS_HAS_FAST_MATH", profile.has_fast_math().into())
            .specialize("UPS_MAY_HAVE_INITIAL", may_have_initial)
    }
}
