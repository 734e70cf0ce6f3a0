//! Dispatches whose workgroups only the GPU can count.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::fold;
use upsweep_kernels::internal::{Planner, Range, Variant};

use crate::pass::Pass;
use crate::tuning::SortTuning;

/// At most `most` workgroups. See `grid.wgsl`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub(crate) most: u32,
    /// Where a kernel writes the grid, or nowhere if all the workgroups are launched.
    pub(crate) words: Range,
}

impl Grid {
    pub(crate) fn new(planner: &mut Planner<'_>, most: u32, may_be_fewer: bool) -> Self {
        let profile = planner.profile();
        let is_indirect = may_be_fewer
            && most >= profile.tuning::<SortTuning>().indirect_from
            && fold(most, profile.max_workgroups()).is_ok();
        Self { most, words: if is_indirect { planner.private(3) } else { Range::NONE } }
    }

    pub(crate) fn is_indirect(self) -> bool {
        self.words != Range::NONE
    }

    pub(crate) fn dispatch(
        self,
        planner: &mut Planner<'_>,
        variant: Variant,
        pass: Pass,
    ) -> Result<(), Error> {
        match self.is_indirect() {
            true => planner.dispatch_indirect(variant, self.words, pass),
            false => planner.dispatch(variant, self.most, pass),
        }
    }
}
