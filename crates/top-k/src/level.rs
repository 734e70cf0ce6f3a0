//! The keys of one level of top-k's filter, and the decision whether to add another level.
//!
//! The input is level 0, and each further level holds the group maxima of the one before.
//! `shaders/top_k/level.wgsl` explains the filter.

use upsweep_kernels::internal::{Arguments, Axis, Lines, Planner, Profile};
use upsweep_kernels::{Count, Error, Slice};
use upsweep_radix_sort::internal::Order;

use crate::kernel::{GROUP_MAXIMA_TILE, Kernel, LevelParams, Picks};
use crate::tuning::TopKTuning;

/// A group has at most 2 to this power of keys. A team of eight threads finds the maximum of such a group.
const MOST_GROUP_BITS: u32 = 6;

/// The keys of one level, with their order and their layout.
#[derive(Clone, Copy)]
pub(crate) struct LevelKeys<'a> {
    pub(crate) order: &'a Order,
    /// The lines of the input, whichever level this is.
    pub(crate) lines: Lines,
    pub(crate) level: LevelParams,
}

impl<'a> LevelKeys<'a> {
    /// Checks the caller's input. Returns its shape as `[outer, length, inner]`, and level 0 unless the input or a
    /// fixed count leaves no key live.
    pub(crate) fn checked(
        planner: &mut Planner<'_>,
        order: &'a Order,
        input: Slice<'_>,
        axis: Option<Axis>,
        count: Option<Count<'_>>,
    ) -> Result<([u64; 3], Option<Self>), Error> {
        let count = planner.count_along(axis, count, "input", &[input])?;
        let keys = planner.input("input", input, order.format.bytes(), count.limit.into())?;
        let shape = axis.map_or(Ok([1, input.len(), 1]), |axis| axis.shape(input.len()))?;
        let level = LevelParams { count, keys, level_bits: 0 };
        Ok((shape, Lines::holding(shape, count.limit)?.map(|lines| Self { order, lines, level })))
    }

    /// Returns the length of a line in this level.
    pub(crate) fn length(self) -> u32 {
        self.lines.line_length.div_ceil(1 << self.level.level_bits)
    }

    /// Returns the options for this level's kernels, with those that concern only a pick turned off.
    pub(crate) fn kernel(self) -> Kernel<'a> {
        let has_inner = self.lines.inner > 1;
        Kernel { order: self.order, has_inner, has_listed_groups: false, finds_key: false }
    }

    /// Returns the parameters that every kernel of this level starts with.
    pub(crate) fn arguments(self) -> Arguments {
        Arguments::from(&self.order.ordinal_params()).with(&self.lines).with(&self.level)
    }

    /// Whether this is a search by rank among 16-bit keys. A search by rank promises that its scratch stays under a
    /// quarter of the input. The scratch is made of whole words, so beside 16-bit keys it counts double, and the
    /// plan has to be more sparing.
    pub(crate) fn must_save_scratch(self, picks: Picks) -> bool {
        picks.finds_key() && self.order.format.bits < 32
    }

    /// Decides whether another level pays for a pick of the first `k` keys. If so, returns log2 of the size of its
    /// groups.
    pub(crate) fn group_bits(self, k: u32, picks: Picks, profile: &Profile) -> Option<u32> {
        let TopKTuning { level_above, group_candidates, .. } = profile.tuning();
        let (length, least) = (self.length(), GROUP_MAXIMA_TILE.items);
        let is_large = length > group_candidates || length * self.lines.number() > level_above;
        // The filter has to discard a good part of the line. Its list of groups also takes a word of scratch for
        // each pick.
        let keys_per_pick = if self.must_save_scratch(picks) { 8 * least } else { 2 * least };
        let pays = is_large && length / k >= keys_per_pick && length > least * least;
        // Groups of size s give `length / s` maxima and `k * s` candidates. The square root makes those equal,
        // which minimizes their sum.
        let size = (length / k).isqrt().min(group_candidates / k).max(least);
        pays.then(|| size.ilog2().min(MOST_GROUP_BITS))
    }
}
