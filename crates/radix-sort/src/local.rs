//! Lays out the sort of rows and segments that fit one workgroup.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Shape};

use crate::grid::Grid;
use crate::kernel::{CLASSES, CLASSIFY, Kernel, Layout};
use crate::pass::Pass;

/// Sorts rows that fit a tile of `shape`.
pub(crate) struct ShortRows {
    pub(crate) pass: Pass,
    pub(crate) shape: Shape,
}

impl Job for ShortRows {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { pass, shape } = self;
        let (len, row_length) = (pass.params.count.limit, pass.params.row_length);
        let batches = workgroups(len.into(), shape.tile() / row_length * row_length)?;
        sort_batches(planner, pass, shape, batches)
    }
}

/// Sorts the segments of at most `short_length` elements, by size class. See `classes.wgsl`.
pub(crate) struct ShortSegments(pub(crate) Pass);

impl Job for ShortSegments {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(mut pass), profile) = (self, planner.profile());
        let (kernel, segments, longest) =
            (pass.kernel, pass.params.segments, pass.params.short_length);
        pass.params.listed = planner.scratch(segments.into());
        pass.params.tallies = planner.private((2 * CLASSES + 1).into());
        pass.params.class_table = pass.params.tallies;
        let [clear, count, list] = Kernel::classifications();
        let classifiers = workgroups(segments.into(), CLASSIFY.tile())?;
        planner.dispatch(clear, 1, pass)?;
        planner.dispatch(count, classifiers, pass)?;
        planner.dispatch(list, classifiers, pass)?;

        let classes = 0..=longest.next_power_of_two().ilog2();
        let shapes: Vec<_> = classes.map(|class| kernel.local_shape(1 << class, profile)).collect();
        for alike in shapes.chunk_by(|a, b| a.tile() == b.tile()) {
            let (shape, classes) = (alike[0], alike.len() as u32);
            pass.params.first_class = pass.params.end_class;
            pass.params.end_class += classes;
            // A segment fills over half its room, and each class may end in a partial batch.
            let least_in_full_batch = (1u32 << shape.tile().ilog2()).div_ceil(2);
            let batches = pass.params.count.limit / least_in_full_batch + classes;
            sort_batches(planner, pass, shape, batches.min(segments))?;
        }
        Ok(())
    }
}

fn sort_batches(
    planner: &mut Planner<'_>,
    mut pass: Pass,
    shape: Shape,
    most: u32,
) -> Result<(), Error> {
    let may_be_fewer = pass.params.count.is_on_gpu() || pass.kernel.layout == Layout::Bounded;
    let grid = Grid::new(planner, most, may_be_fewer);
    pass.params.grid = grid.words;
    let [count_batches, sort] = pass.kernel.local(shape, planner.profile());
    if grid.is_indirect() {
        planner.dispatch(count_batches, 1, pass)?;
    }
    grid.dispatch(planner, sort, pass)
}
