//! A sort with its operands checked, and the choice of kernels for it.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Job, Planner, Range, Shape};

use crate::kernel::{Kernel, Layout, SortParams};
use crate::key::Order;
use crate::onesweep::Onesweep;
use crate::pass::{Pass, Route};

/// A tile's status keeps a count in 30 bits.
const MAX_LEN: u32 = (1 << 30) - 1;

/// The runs that are each sorted alone.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Segments {
    Whole,
    Rows(u32),
    Offsets(Range),
}

/// A sort.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct SortJob {
    pub order: Order,
    pub count: Counted,
    pub keys: Route,
    /// The words after each key, in interleaved records.
    pub record_words: u32,
    pub values: Route,
    pub value_words: u32,
    pub segments: Segments,
}

impl SortJob {
    /// Of all the keys, and nothing else.
    pub fn new(order: Order, count: Counted, keys: Route) -> Self {
        let (values, segments) = (Route::NONE, Segments::Whole);
        Self { order, count, keys, record_words: 0, values, value_words: 0, segments }
    }
}

impl Job for SortJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { order, count, keys, values, value_words, .. } = self;
        let (key_params, len) = (order.params()?, count.limit);
        for range in [keys.source, keys.target, values.source, values.target] {
            planner.check_fits(range)?;
        }
        if len > MAX_LEN {
            return Err(Error::TooLong { argument: "keys", len: len.into(), max: MAX_LEN.into() });
        }
        if len == 0 {
            return Ok(());
        }
        let (layout, row_length, offsets) = match self.segments {
            Segments::Offsets(offsets) => (Layout::Offsets, 0, offsets),
            Segments::Rows(length) if length < len => (Layout::Rows, length, Range::NONE),
            _ => (Layout::Whole, len, Range::NONE),
        };
        let (key_words, key_stride) = (order.words, order.words + self.record_words);
        let kernel = Kernel { key_words, float: order.float, key_stride, value_words, layout };
        let params = SortParams {
            count,
            row_length,
            offsets,
            segments: (offsets.size() / 4).saturating_sub(1) as u32,
            keeps_keys: (keys.target != Range::NONE).into(),
            ..Default::default()
        };
        let pass = Pass { kernel, keys, values, key_params, params };
        if layout == Layout::Offsets {
            sort_segments(planner, pass)
        } else {
            sort_rows(planner, pass)
        }
    }
}

fn sort_rows(planner: &mut Planner<'_>, mut pass: Pass) -> Result<(), Error> {
    let (len, row_length) = (pass.params.count.limit, pass.params.row_length);
    let local = pass.kernel.local_shape(row_length, planner.profile());
    if row_length <= local.tile() {
        pass.params.short_length = row_length;
        return sort_locally(planner, pass, local, local.tile() / row_length * row_length);
    }
    let tile = pass.kernel.tile_shape(len.min(row_length.saturating_mul(64)), planner.profile());
    let slots = workgroups(len.into(), row_length)?;
    let tiles = slots * workgroups(row_length.into(), tile.tile())?;
    planner.run(Onesweep { pass, tile, slots, tiles })
}

/// A short segment that starts early enough in a workgroup's tile ends within the tile.
fn sort_segments(planner: &mut Planner<'_>, mut pass: Pass) -> Result<(), Error> {
    let (len, segments) = (pass.params.count.limit, pass.params.segments);
    if segments == 0 {
        return Ok(());
    }
    let local = pass.kernel.local_shape(u32::MAX, planner.profile());
    // Over half, so that a long segment outweighs its slot, and the slots fit a binding too.
    let short = local.tile() * 9 / 16;
    pass.params.short_length = short.min(len);
    sort_locally(planner, pass, local, local.tile() - short)?;
    let slots = segments.min(len / (short + 1));
    if slots == 0 {
        return Ok(());
    }
    let tile = pass.kernel.tile_shape(0, planner.profile());
    planner.run(Onesweep { pass, tile, slots, tiles: len / tile.tile() + slots })
}

fn sort_locally(
    planner: &mut Planner<'_>,
    mut pass: Pass,
    shape: Shape,
    stride: u32,
) -> Result<(), Error> {
    pass.params.local_stride = stride;
    let workgroups = workgroups(pass.params.count.limit.into(), stride)?;
    planner.dispatch(pass.kernel.local(shape, planner.profile()), workgroups, pass)
}
