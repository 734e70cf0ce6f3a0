//! Lays out a transform on checked columns; see `transform/transform.wgsl`.

use upsweep_kernels::internal::shaders::transform::transform_count;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, BoundColumns, ColumnParams, Counted, Job, Planner, Profile, Range, UserFunction,
    Variant,
};
use upsweep_kernels::{Error, params};

use crate::tile::Tile;
use crate::tuning::TransformTuning;

params! {
    struct TransformParams {
        count: Counted,
        /// The index, in the whole input, of the first element that this dispatch binds.
        first: u32,
        /// The number of elements that this dispatch binds.
        len: u32,
        /// The size of the grid.
        workgroups: u32,
        parameters: Range,
    }
}

/// A transform of columns that the planner has checked.
pub struct TransformJob<'a> {
    /// The number of live elements.
    pub count: Counted,
    /// The caller's function, which must hand its result to columns.
    pub function: &'a UserFunction,
    /// The inputs and the outputs.
    pub columns: &'a BoundColumns<'a>,
    /// The function's last argument, or [`Range::NONE`] if it takes no parameters.
    pub parameters: Range,
}

/// Returns the kernel that applies `function` to the columns of `tile`.
pub(crate) fn variant(
    tile: &Tile<'_>,
    function: &UserFunction,
    has_gpu_count: bool,
    profile: &Profile,
) -> Variant {
    tile.variant()
        .choose(if has_gpu_count { transform_count::ON_GPU } else { transform_count::FIXED })
        .user_code(function.code.clone())
        .branching(profile)
        .params::<TransformParams>()
        .params::<ColumnParams>()
}

impl Job for TransformJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self { count, function, columns, parameters }, profile) = (self, planner.profile());
        let others = usize::from(count.is_on_gpu()) + usize::from(function.parameter_words > 0);
        columns.check_bindings(planner, others)?;
        let tile = Tile::new(columns, profile);
        let variant = variant(&tile, function, count.is_on_gpu(), profile);
        let most = match count.is_on_gpu() {
            true => profile.tuning::<TransformTuning>().transform_workgroups,
            false => u32::MAX,
        };
        // A window starts at a multiple of 4 elements, which is a whole word of every column but a bitmap. The margin
        // allows for a bitmap's offset within its word, and for the rounding of a window's end.
        for (first, len) in planner.windows(count.limit.into(), 4, columns.element_size(), 8)? {
            let workgroups = workgroups(len, tile.shape().tile())?.min(most);
            let params = TransformParams {
                count,
                first: first as u32,
                len: len as u32,
                workgroups,
                parameters,
            };
            let arguments = Arguments::from(&params).with(&columns.params(first, len));
            planner.dispatch(variant.clone(), workgroups, arguments)?;
        }
        Ok(())
    }
}
