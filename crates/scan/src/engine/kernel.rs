//! The kernel variants that scan a job. Planning and the list for validation both build them here.

use upsweep_kernels::internal::shaders::device::late_tile;
use upsweep_kernels::internal::shaders::scan::{self, scan_kernel, tile_total_order};
use upsweep_kernels::internal::shaders::{reduce, select};
use upsweep_kernels::internal::{Profile, Shape, Variant};

use super::job::{ScanJob, Tile};
use super::part::KernelPart;
use super::shape::{COLUMNS, narrow_shape};

/// The number of children of a node in a single pass's tree of totals. It must match `UPS_FAN` in the shaders.
pub(crate) const TREE_FAN: u32 = 32;
/// The number of levels in the tree of totals. It must match `UPS_LEVELS` in the shaders.
pub(crate) const TREE_LEVELS: u32 = 4;

/// A kernel that a job can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    /// The first pass of `scan/two_pass.wgsl`.
    ReduceTiles,
    /// The second pass of `scan/two_pass.wgsl`, and for some jobs the first as well.
    ScanTiles,
    /// `scan/single_pass.wgsl`.
    SinglePass,
    /// The first pass of `scan/columns.wgsl`.
    ReduceColumns,
    /// The second pass of `scan/columns.wgsl`.
    ScanColumns,
    /// The first pass of `scan/narrow_columns.wgsl`.
    ReduceNarrowColumns,
    /// The second pass of `scan/narrow_columns.wgsl`.
    ScanNarrowColumns,
}

impl ScanJob<'_> {
    /// Whether the job's operator, parts and tile suit a single pass. Its length may still rule one out.
    pub(crate) fn allows_single_pass(&self, profile: &Profile) -> bool {
        let operator = &self.items.operator;
        // A workgroup that computes a late node must get exactly the bits that the node's owner gets. Sums and
        // products protect each float operation for that, but fast math is free to rewrite any other operator's.
        let has_floats = operator.has_callers_floats()
            || operator.is_log_sum()
            || self.function().is_some_and(|it| it.has_floats);
        let takes_two = (has_floats && profile.has_fast_math())
            || (operator.is_slow(profile) && !self.is_rolled(profile))
            || operator.loops()
            || self.is_wide()
            || self.store.is_some_and(KernelPart::needs_total);
        // The look-back needs one thread for each node that a prefix may include.
        !takes_two && self.shape(profile).threads >= TREE_FAN * TREE_LEVELS
    }

    /// The kernel that finds the total of each tile in a two-pass job; see `UPS_IS_BOTH_PASSES` in the shader.
    pub(crate) fn first_pass(&self) -> Entry {
        let shares_kernel = self.tile != Tile::Items || self.function().is_some();
        if shares_kernel && self.store.is_some() { Entry::ScanTiles } else { Entry::ReduceTiles }
    }

    /// The number of words in a node of the tree. Each word of an item takes two. A node is padded to whole 32-byte
    /// sectors, so that polling it does not slow down writes to its neighbour.
    pub(crate) fn node_words(&self) -> u32 {
        (2 * self.items.words()).next_multiple_of(8)
    }

    /// Returns the job as `entry` sees it. A kernel that only reduces has no store.
    pub(crate) fn for_entry(&self, entry: Entry) -> Self {
        match entry {
            Entry::ReduceTiles | Entry::ReduceColumns | Entry::ReduceNarrowColumns => {
                Self { store: None, in_place: false, ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    /// Returns the variant that runs `entry` for this job.
    pub(crate) fn variant(&self, entry: Entry, profile: &Profile) -> Variant {
        // Both passes must cut the input into the same tiles, so the shape is that of the whole job, store included.
        let (job, rounds) = (self.for_entry(entry), self.rounds(profile));
        let variant = match entry {
            Entry::ReduceTiles => job
                .tile_variant(entry, "ups_reduce_tiles", rounds, profile)
                .choose(scan_kernel::REDUCE_TILES)
                .choose(match job.items.commute() {
                    true => tile_total_order::ANY_ORDER,
                    false => tile_total_order::IN_ORDER,
                }),
            Entry::ScanTiles => job
                .tile_variant(entry, "ups_scan_tiles", rounds, profile)
                .choose(scan_kernel::SCAN_TILES)
                .specialize("UPS_IS_BOTH_PASSES", job.first_pass() == Entry::ScanTiles),
            Entry::SinglePass => job
                .tile_variant(entry, "ups_scan_single_pass", rounds, profile)
                .choose(scan_kernel::SINGLE_PASS)
                .bounded_wait(profile)
                .choose(if job.in_place { late_tile::DEFER } else { late_tile::REDO })
                .specialize("UPS_HAS_ROW_GROUPS", job.row_length.is_some())
                .constant("UPS_NODE_WORDS", job.node_words()),
            Entry::ReduceColumns | Entry::ScanColumns => {
                Variant::new(scan::COLUMNS, "ups_scan_columns")
                    .shape(COLUMNS)
                    .specialize("UPS_REDUCES", job.store.is_none())
            }
            Entry::ReduceNarrowColumns | Entry::ScanNarrowColumns => {
                Variant::new(scan::NARROW_COLUMNS, "ups_scan_narrow_columns")
                    .shape(narrow_shape(job.items.words()))
                    .specialize("UPS_REDUCES", job.store.is_none())
            }
        };
        job.describe(variant, profile)
    }

    /// Starts the variant of a kernel that works on tiles, whose entry point is `name`. A tile has `rounds` times
    /// the shape `round`.
    fn tile_variant(
        &self,
        entry: Entry,
        name: &'static str,
        (round, rounds): (Shape, u32),
        profile: &Profile,
    ) -> Variant {
        // The files of the other kinds of tile import the scan's kernel themselves.
        let file = match self.tile {
            Tile::Items if entry == Entry::SinglePass => scan::SINGLE_PASS,
            Tile::Items => scan::TWO_PASS,
            Tile::Flags => select::COMPACT,
            Tile::Runs => reduce::BY_KEY,
        };
        let variant = Variant::new(file, name)
            .subgroups(profile)
            .shape(Shape { items: round.items * rounds, ..round })
            .constant("UPS_ROUND_ITEMS", round.items)
            .constant("UPS_ROUNDS", rounds);
        let variant = if self.is_rolled(profile) { variant.rolled() } else { variant };
        let variant = match self.tile {
            Tile::Runs => {
                variant.constant("UPS_STAGED_RUNS", round.threads * self.staged_runs(profile))
            }
            _ => variant,
        };
        // These kernels are safe without wgpu's runtime checks, whatever the operands hold and whatever the driver's
        // subgroup operations return. A variant with a caller's WGSL keeps the checks anyway.
        //
        // - Loops. Most have constant bounds. A wait for a node polls a fixed number of times, and each fallback
        //   computes a node of a finite tree. A sparse compaction's loop clears one bit of a word in each turn, the
        //   copy of wide elements covers one tile's words, and a reduction by key clamps its number of runs to the
        //   tile's length.
        // - Divisors. Each is a nonzero constant, a lane count that the workgroup layer has clamped, or a parameter
        //   that Rust has made at least 1: `row_group_len`, `index_stride` and `index_period`.
        // - Indices. The count is clamped to a limit that the planner has checked against the bindings, and every
        //   tile's span is cut to the count. Reads of flags and keys past the end are clamped. Offsets are only
        //   compared, never used as indices. The tree is the plan's own memory, and tiles are drawn by one thread that
        //   `local_invocation_index` picks. The workgroup layer wraps thread numbers to the sizes of its arrays.
        //   A position or a slot that comes from a scan, and so from subgroups, is compared with the outputs'
        //   `capacity` or with `UPS_STAGED_RUNS` before it is written, or is clamped to the stage of packed elements.
        //
        // The tests run these kernels between guard words, on garbage scratch and on subgroups that return noise.
        variant.unchecked(profile)
    }
}
