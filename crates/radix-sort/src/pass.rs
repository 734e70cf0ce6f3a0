//! What one dispatch of a sort is told.

use upsweep_kernels::internal::{Arguments, Range};

use crate::kernel::{DIGIT_BITS, Kernel, SortParams};
use crate::key::KeyParams;

/// Where one array comes from and goes to. The two are the same in place. Keys without a target are
/// only read, and values without a source are the elements' indices.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Route {
    pub source: Range,
    pub target: Range,
}

impl Route {
    pub(crate) const NONE: Self = Self { source: Range::NONE, target: Range::NONE };

    pub(crate) fn is_in_place(self) -> bool {
        self.source == self.target && self.source != Range::NONE
    }

    /// Whether even sorted input must be moved.
    pub(crate) fn leads_elsewhere(self) -> bool {
        self.target != Range::NONE && self.source != self.target
    }
}

/// The routes, and the rest of the parameters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass {
    pub(crate) kernel: Kernel,
    pub(crate) keys: Route,
    pub(crate) values: Route,
    pub(crate) key_params: KeyParams,
    pub(crate) params: SortParams,
}

impl Pass {
    pub(crate) fn digits(&self) -> u32 {
        self.key_params.bits.div_ceil(DIGIT_BITS)
    }
}

impl From<Pass> for Arguments {
    fn from(Pass { keys, values, key_params, params, .. }: Pass) -> Self {
        let [source_keys, source_values] = [keys, values]
            .map(|route| if route.is_in_place() { Range::NONE } else { route.source });
        let numbers_values = (values.source == Range::NONE).into();
        Self::from(&KeyParams { source_keys, target_keys: keys.target, ..key_params }).with(
            &SortParams { source_values, target_values: values.target, numbers_values, ..params },
        )
    }
}
