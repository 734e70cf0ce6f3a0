//! A sort with its operands checked, and the choice of kernels for it.

use upsweep_kernels::Error;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Counted, Planner, Range, Shape, Variant};

use crate::kernel::{Kernel, Layout, SortParams};
use crate::key::Order;

/// A tile's status keeps a count in 30 bits.
const MAX_LEN: u32 = (1 << 30) - 1;

/// Where one array comes from and goes to. The two are the same in place. Keys without a target are
/// only read, and values without a source are the elements' indices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Route {
    pub(crate) source: Range,
    pub(crate) target: Range,
}

impl Route {
    pub(crate) const NONE: Self = Self { source: Range::NONE, target: Range::NONE };

    pub(crate) fn is_in_place(self) -> bool {
        self.source == self.target && self.source != Range::NONE
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Job {
    pub(crate) kernel: Kernel,
    pub(crate) count: Counted,
    pub(crate) keys: Route,
    pub(crate) values: Route,
    pub(crate) offsets: Range,
    /// The fields that are the same in every dispatch.
    pub(crate) params: SortParams,
}

/// Sorts pairs of `u32` in place by the low `bits` bits. With `values_are_indices` the values need
/// no filling, and become the permutation.
pub fn sort_pairs_u32(
    planner: &mut Planner<'_>,
    keys: Range,
    values: Range,
    values_are_indices: bool,
    count: Counted,
    bits: u32,
) -> Result<(), Error> {
    let [keys, values] = [keys, values].map(|range| range.part(0, 4 * u64::from(count.limit)));
    let job = Job {
        kernel: Kernel { value_words: 1, ..Kernel::keys(1, false) },
        count,
        keys: Route { source: keys, target: keys },
        values: Route {
            source: if values_are_indices { Range::NONE } else { values },
            target: values,
        },
        offsets: Range::NONE,
        params: Order { bits: 0..bits, ..Order::of::<u32>() }.params()?,
    };
    job.lay_out(planner)
}

impl Job {
    pub(crate) fn lay_out(mut self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let len = self.count.limit;
        for range in [self.keys.source, self.keys.target, self.values.source, self.values.target] {
            planner.check_fits(range)?;
        }
        if len > MAX_LEN {
            return Err(Error::TooLong { argument: "keys", len: len.into(), max: MAX_LEN.into() });
        }
        if len == 0 {
            return Ok(());
        }
        self.params.keeps_keys = (self.keys.target != Range::NONE).into();
        if self.kernel.layout == Layout::Offsets {
            return self.lay_out_segments(planner);
        }
        if self.kernel.layout == Layout::Whole || self.params.row_length >= len {
            (self.kernel.layout, self.params.row_length) = (Layout::Whole, len);
        }
        let row_length = self.params.row_length;
        let local = self.kernel.local_shape(row_length, planner.profile());
        if row_length <= local.tile() {
            self.params.short_length = row_length;
            return self.sort_locally(planner, local, local.tile() / row_length * row_length);
        }
        let tile =
            self.kernel.tile_shape(len.min(row_length.saturating_mul(64)), planner.profile());
        let rows = workgroups(len.into(), row_length)?;
        self.onesweep(planner, tile, rows, rows * workgroups(row_length.into(), tile.tile())?)
    }

    /// A short segment that starts early enough in a workgroup's tile ends within the tile.
    fn lay_out_segments(mut self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let len = self.count.limit;
        if self.params.segments == 0 {
            return Ok(());
        }
        let local = self.kernel.local_shape(u32::MAX, planner.profile());
        // Over half, so that a long segment outweighs its slot, and the slots fit a binding too.
        let short = local.tile() * 9 / 16;
        self.params.short_length = short.min(len);
        self.sort_locally(planner, local, local.tile() - short)?;
        let slots = self.params.segments.min(len / (short + 1));
        if slots == 0 {
            return Ok(());
        }
        let tile = self.kernel.tile_shape(0, planner.profile());
        self.onesweep(planner, tile, slots, len / tile.tile() + slots)
    }

    fn sort_locally(
        mut self,
        planner: &mut Planner<'_>,
        shape: Shape,
        stride: u32,
    ) -> Result<(), Error> {
        self.params.local_stride = stride;
        let workgroups = workgroups(self.count.limit.into(), stride)?;
        self.dispatch(planner, self.kernel.local(shape, planner.profile()), workgroups, &[])
    }

    /// The parameters and the bindings of a dispatch that moves the arrays along this job's routes.
    pub(crate) fn arguments(
        &self,
        more: &[(&'static str, Range)],
    ) -> (SortParams, Vec<(&'static str, Range)>) {
        let [source_keys, source_values] = [self.keys, self.values]
            .map(|route| if route.is_in_place() { Range::NONE } else { route.source });
        let params = SortParams {
            count_at: self.count.word.at_or_none(),
            count_limit: self.count.limit,
            source_keys_at: source_keys.at_or_none(),
            target_keys_at: self.keys.target.at(),
            source_values_at: source_values.at_or_none(),
            target_values_at: self.values.target.at(),
            numbers_values: (self.values.source == Range::NONE).into(),
            offsets_at: self.offsets.at(),
            ..self.params
        };
        let bindings = [
            ("ups_count_word", self.count.word),
            ("ups_source_keys", source_keys),
            ("ups_target_keys", self.keys.target),
            ("ups_source_values", source_values),
            ("ups_target_values", self.values.target),
            ("ups_offsets", self.offsets),
        ];
        (params, [&bindings, more].concat())
    }

    pub(crate) fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        variant: Variant,
        workgroups: u32,
        more: &[(&'static str, Range)],
    ) -> Result<(), Error> {
        let (params, bindings) = self.arguments(more);
        planner.dispatch(variant, workgroups, &params, &bindings)
    }
}
