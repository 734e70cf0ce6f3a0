//! A sort with its operands checked, and the choice of kernels for it.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Bounds, Counted, Job, Planner, Range};

use crate::buckets::Buckets;
use crate::kernel::{Kernel, Layout, Shortcut, SortParams};
use crate::key::Order;
use crate::local::{ShortRows, ShortSegments};
use crate::onesweep::Onesweep;
use crate::pass::{Pass, Route};
use crate::tuning::SortTuning;

/// A tile's status keeps a count in 30 bits.
const MAX_LEN: u32 = (1 << 30) - 1;

/// The runs that are each sorted alone.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Segments {
    Whole,
    Rows(u32),
    Bounded(Bounds),
}

/// A sort of keys that are whole words. In numeric order, all their bits count.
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
        check_length(len)?;
        if len == 0 {
            return Ok(());
        }
        let (layout, row_length, bounds) = match self.segments {
            Segments::Bounded(bounds) => (Layout::Bounded, 0, bounds),
            Segments::Rows(length) if length < len => (Layout::Rows, length, Bounds::default()),
            _ => (Layout::Whole, len, Bounds::default()),
        };
        let (key_words, key_stride) =
            (order.format.words(), order.format.words() + self.record_words);
        let kernel = Kernel {
            key_words,
            float: order.format.is_float(),
            numeric: order.is_numeric(),
            key_stride,
            value_words,
            is_bare: value_words == 0 && key_params.bits == 32 * key_stride,
            layout,
            shortcut: Shortcut::None,
        };
        let partition_from = if kernel.numeric {
            planner.profile().tuning::<SortTuning>().numeric_partition_from
        } else {
            0
        };
        let params = SortParams {
            count,
            row_length,
            starts: bounds.starts,
            ends: bounds.ends,
            bound_stride: bounds.bound_stride,
            segments: bounds.segments,
            partitions: (layout == Layout::Whole && kernel.is_bare && len >= partition_from).into(),
            always_moves: (keys.leads_elsewhere() || values.leads_elsewhere()).into(),
            max_workgroups: planner.profile().max_workgroups(),
            keeps_keys: (keys.target != Range::NONE).into(),
            ..Default::default()
        };
        let pass = Pass { kernel, keys, values, key_params, params };
        if layout == Layout::Bounded {
            sort_segments(planner, pass)
        } else {
            sort_rows(planner, pass)
        }
    }
}

pub(crate) fn check_length(len: u32) -> Result<(), Error> {
    if len > MAX_LEN {
        return Err(Error::TooLong { argument: "keys", len: len.into(), max: MAX_LEN.into() });
    }
    Ok(())
}

fn sort_rows(planner: &mut Planner<'_>, mut pass: Pass) -> Result<(), Error> {
    let (len, row_length) = (pass.params.count.limit, pass.params.row_length);
    let shape = pass.kernel.local_shape(row_length, planner.profile());
    if row_length <= shape.tile() {
        return planner.run(ShortRows { pass, shape });
    }
    let buckets = Buckets::of(&pass, planner.profile());
    pass.kernel.shortcut = buckets.map_or(Shortcut::None, |it| it.shortcut);
    let tile = pass.kernel.tile_shape(len.min(row_length.saturating_mul(64)), planner.profile());
    let slots = workgroups(len.into(), row_length)?;
    let tiles = slots * workgroups(row_length.into(), tile.tile())?;
    planner.run(Onesweep { pass, tile, slots, tiles, buckets })
}

fn sort_segments(planner: &mut Planner<'_>, mut pass: Pass) -> Result<(), Error> {
    let (len, segments) = (pass.params.count.limit, pass.params.segments);
    if segments == 0 {
        return Ok(());
    }
    let short = pass.kernel.local_shape(u32::MAX, planner.profile()).tile();
    pass.params.short_length = short.min(len);
    planner.run(ShortSegments(pass))?;
    let slots = segments.min(len / (short + 1));
    if slots == 0 {
        return Ok(());
    }
    let tile = pass.kernel.tile_shape(0, planner.profile());
    planner.run(Onesweep { pass, tile, slots, tiles: len / tile.tile() + slots, buckets: None })
}
