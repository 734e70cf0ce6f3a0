//! The grid of the kernels that stream through rows or groups; see `group/stream.wgsl`.

use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Shape, Variant, shape};
use upsweep_kernels::{Error, params};

use crate::tuning::GroupTuning;

/// The tile of a kernel that would otherwise wait for one load at a time.
pub(crate) const WIDE: Shape = shape(256, 4);
/// The tile of a kernel in which a thread takes one element at a time.
pub(crate) const NARROW: Shape = shape(256, 1);

params! {
    struct StreamParams {
        count: Counted,
        workgroups: u32,
    }
}

/// Gives `variant` its tile, and the last of its parameters.
pub(crate) fn variant(variant: Variant, tile: Shape) -> Variant {
    variant.shape(tile).params::<StreamParams>()
}

/// How many elements a grid has to cover.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    /// Just so many, so that each tile gets a workgroup.
    Exactly(u32),
    /// At most so many. The grid then only fills the device, and its workgroups take the tiles in turns.
    UpTo(u32),
}

impl Work {
    /// Returns work of `len` elements if `count` is known, and otherwise of up to that many.
    pub(crate) fn following(count: Counted, len: u32) -> Self {
        if count.is_on_gpu() { Self::UpTo(len) } else { Self::Exactly(len) }
    }
}

/// Runs a kernel from [`variant`] on `count` elements.
pub(crate) fn dispatch(
    planner: &mut Planner<'_>,
    variant: Variant,
    count: Counted,
    arguments: impl Into<Arguments>,
) -> Result<(), Error> {
    dispatch_over(planner, variant, (count, Work::following(count, count.limit)), arguments)
}

/// Like [`dispatch`], for a kernel that derives some other `work` from `count`.
pub(crate) fn dispatch_over(
    planner: &mut Planner<'_>,
    variant: Variant,
    (count, work): (Counted, Work),
    arguments: impl Into<Arguments>,
) -> Result<(), Error> {
    let tile = ["UPS_THREADS", "UPS_ITEMS"].iter().filter_map(|it| variant.value(it)).product();
    let workgroups = match work {
        Work::Exactly(len) => len.div_ceil(tile),
        Work::UpTo(len) => {
            len.div_ceil(tile).min(planner.profile().tuning::<GroupTuning>().group_workgroups)
        }
    };
    planner.dispatch(
        variant,
        workgroups,
        arguments.into().with(&StreamParams { count, workgroups }),
    )
}

/// A job that is a closure. Running it releases the scratch that the closure has asked for.
pub(crate) struct Scoped<F>(pub(crate) F);

impl<F: FnOnce(&mut Planner<'_>) -> Result<(), Error>> Job for Scoped<F> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        self.0(planner)
    }
}
