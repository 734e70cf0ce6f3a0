//! Dispatches whose number of useful workgroups only the GPU knows.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::fold;
use upsweep_kernels::internal::{Arguments, Planner, Profile, Range, Variant, Vendor};

use crate::tuning::SortTuning;

/// Returns the most workgroups that a plan should launch without knowing that they have work.
///
/// On a GPU an idle workgroup leaves at once. SwiftShader instead runs all of a kernel's straight code with its lanes
/// masked off, so there an idle workgroup costs as much as a busy one.
pub(crate) fn most_direct(profile: &Profile) -> u32 {
    if profile.vendor == Some(Vendor::SwiftShader) { 4 } else { u32::MAX }
}

/// A grid of at most `most` workgroups. A large one is dispatched indirectly, from arguments that an earlier kernel
/// writes with `device/grid.wgsl`. A small one is launched whole, because its idle workgroups cost less than wgpu's
/// validation of an indirect dispatch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub(crate) most: u32,
    /// The indirect arguments, or [`Range::NONE`] if all the workgroups are launched.
    pub(crate) words: Range,
}

impl Grid {
    /// Returns a grid that is launched whole.
    pub(crate) fn direct(most: u32) -> Self {
        Self { most, words: Range::NONE }
    }

    /// Returns a grid that is indirect if the GPU may need fewer workgroups, and if that is worth finding out.
    pub(crate) fn new(planner: &mut Planner<'_>, most: u32, may_be_fewer: bool) -> Self {
        match may_be_fewer && Self::pays_indirectly(planner, most) {
            true => Self { most, words: planner.private(3) },
            false => Self::direct(most),
        }
    }

    /// Whether a grid of up to `most` workgroups is large enough for an indirect dispatch, and can be folded into one.
    pub(crate) fn pays_indirectly(planner: &Planner<'_>, most: u32) -> bool {
        let profile = planner.profile();
        most >= profile.tuning::<SortTuning>().indirect_from.min(most_direct(profile))
            && fold(most, profile.max_workgroups()).is_ok()
    }

    pub(crate) fn is_indirect(self) -> bool {
        self.words != Range::NONE
    }

    pub(crate) fn dispatch(
        self,
        planner: &mut Planner<'_>,
        variant: Variant,
        arguments: Arguments,
    ) -> Result<(), Error> {
        match self.is_indirect() {
            true => planner.dispatch_indirect(variant, self.words, arguments),
            false => planner.dispatch(variant, self.most, arguments),
        }
    }
}
