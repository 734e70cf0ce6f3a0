//! The kernels in `shaders/bvh_stats`, and the job that lists their dispatches:
//!
//! 1. `clear.wgsl` zeroes the report and the marks.
//! 2. For QBVH6, `qbvh6_lists.wgsl` summarises the leaf lists, with one dispatch for each tier.
//! 3. `walk.wgsl` runs once for each level, down to the depth limit.
//! 4. If the primitives are checked, `qbvh6_primitives.wgsl` (for QBVH6) and `primitives.wgsl` follow, each after a
//!    prefix sum.

use upsweep_kernels::internal::shaders::{File, bvh_stats};
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Profile, Range, Variant};
use upsweep_scan::Op;
use upsweep_scan::internal::{self as scan, Items, Operator, Prefixes, ScanJob};

use crate::format::TreeKind;
use crate::node_layout::NodeParams;
use crate::{Error, Format, raw};

const THREADS: u32 = 256;
/// This many workgroups fill a large GPU. A level gets more only if [`MAX_ROUNDS`] requires it.
const ENOUGH_WORKGROUPS: u32 = 1024;
/// The most slots that one thread takes in a level. The limit keeps a workgroup's digits from overflowing (see
/// `tally.wgsl`), and keeps a thread below the 65,535 iterations after which lavapipe 22.3 leaves all loops.
const MAX_ROUNDS: u32 = 128;
/// A list summary covers 2^TIER_BITS times as many blocks as one of the tier below.
const TIER_BITS: u32 = 5;
/// The size of the WGSL struct `UpsListSummary`, in words.
const SUMMARY_WORDS: u64 = 12;

// `tally.wgsl` needs a thread for each digit, and fewer than 2^16 terms in a workgroup.
const _: () = assert!(raw::DIGITS <= THREADS && THREADS * MAX_ROUNDS < 1 << 16);

upsweep_kernels::params! {
    /// The parameters that all the kernels share.
    struct WalkParams {
        /// The number of workgroups that stride over this level's slots.
        workgroups: u32,
        /// The number of blocks in the tree.
        count: Counted,
        tree: Range,
        report: Range,
        /// Scratch for the bits that record which blocks have been reached.
        marks: Range,
        /// Scratch for the inner nodes of this level and the next.
        queue: Range,
        /// Scratch for the summaries of QBVH6 leaf lists.
        summaries: Range,
        /// The root's block, or `u32::MAX` if the format must find it.
        root: u32,
        /// 1 if the tree was built with spatial splits.
        spatial_splits: u32,
        /// The level of the nodes whose children this dispatch reads. Level 0 has the root as its only child.
        depth: u32,
        depth_limit: u32,
        /// How many tiers of list summaries are ready.
        tiers: u32,
        /// The difference array of `primitives.wgsl`, or `Range::NONE` if the primitives are not checked.
        cover: Range,
        /// The number of primitives.
        primitives: u32,
        /// The place of primitive 0 in `cover`.
        primitives_start: u32,
    }
}

/// Makes the variant of a kernel, with the parameters and constants that all of them share.
fn kernel(file: File, entry: &'static str, format: &Format) -> Variant {
    let tree_kind = format.tree_kind;
    let variant = Variant::new(file, entry)
        .params::<WalkParams>()
        .params::<NodeParams>()
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_WIDTH", tree_kind.width())
        .constant("UPS_MARKS", tree_kind.marks())
        .constant("UPS_BLOCK_WORDS", format.block_size() as u32 / 4)
        .constant("UPS_TIER_BITS", TIER_BITS);
    raw::constants(tree_kind).fold(variant, |variant, (name, value)| variant.constant(name, value))
}

fn clear(format: &Format) -> Variant {
    kernel(bvh_stats::CLEAR, "ups_clear", format)
}

fn summarise_lists() -> Variant {
    kernel(bvh_stats::QBVH6_LISTS, "ups_summarise_lists", &Format::qbvh6())
}

fn walk_level(format: &Format) -> Variant {
    kernel(bvh_stats::WALK, "ups_walk_level", format).choose(match format.tree_kind {
        TreeKind::Qbvh6 => bvh_stats::format::QBVH6,
        TreeKind::Binary => bvh_stats::format::BINARY,
    })
}

fn reference_list_blocks() -> Variant {
    kernel(bvh_stats::QBVH6_PRIMITIVES, "ups_reference_list_blocks", &Format::qbvh6())
}

fn validate_primitives() -> Variant {
    kernel(bvh_stats::PRIMITIVES, "ups_validate_primitives", &Format::binary())
}

/// Returns every kernel that a plan may use on `profile`.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let by_format = [Format::qbvh6(), Format::binary()].map(|it| [clear(&it), walk_level(&it)]);
    let others = [summarise_lists(), reference_list_blocks(), validate_primitives()];
    [by_format.concat(), others.into(), upsweep_scan::variants(profile)].concat()
}

/// The job of a whole inspection: it walks the first `count` blocks of `tree`, and fills in `report`.
pub(crate) struct Walk {
    pub(crate) format: Format,
    pub(crate) nodes: NodeParams,
    pub(crate) tree: Range,
    pub(crate) count: Counted,
    pub(crate) report: Range,
}

impl Job for Walk {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { format, nodes, tree, count, report } = self;
        let (tree_kind, blocks) = (format.tree_kind, u64::from(count.limit));
        let has_summaries =
            |tier: u32| tree_kind == TreeKind::Qbvh6 && blocks > 1 << (TIER_BITS * tier);
        let summaries = |tier: u32| 2 * blocks.div_ceil(1 << (TIER_BITS * tier));
        let marks = planner.scratch((blocks * u64::from(tree_kind.marks())).div_ceil(32));
        // For QBVH6, `cover` starts with two places for each block. See `qbvh6_primitives.wgsl`.
        let block_places = if tree_kind == TreeKind::Qbvh6 { 2 * (blocks + 1) } else { 0 };
        let cover = format
            .primitives
            .map_or(Range::NONE, |it| planner.scratch(block_places + u64::from(it) + 1));
        planner.check_fits(cover).map_err(blame_primitives)?;
        let summary_words = if has_summaries(1) { summaries(1) * SUMMARY_WORDS } else { 0 };
        let mut params = WalkParams {
            count,
            tree,
            report,
            marks,
            queue: planner.scratch(blocks),
            summaries: planner.scratch(summary_words),
            root: format.checked_root()?,
            spatial_splits: format.spatial_splits.into(),
            depth_limit: format.depth_limit,
            cover,
            primitives: format.primitives.unwrap_or(0),
            primitives_start: block_places as u32,
            ..Default::default()
        };
        let arguments = |params: &WalkParams| Arguments::from(params).with(&nodes);

        let cleared = marks.size().max(report.size()) / 4;
        planner.dispatch(clear(&format), workgroups(cleared, THREADS)?, arguments(&params))?;
        while has_summaries(params.tiers + 1) {
            let groups = workgroups(summaries(params.tiers + 1), THREADS)?;
            planner.dispatch(summarise_lists(), groups, arguments(&params))?;
            params.tiers += 1;
        }
        let walk = walk_level(&format);
        planner.fill(cover, [0; 2])?;
        // A tree cannot have more levels than blocks.
        for depth in 0..=format.depth_limit.min(count.limit) {
            params.depth = depth;
            params.workgroups = level_workgroups(tree_kind, blocks, depth)?;
            planner.dispatch(walk.clone(), params.workgroups, arguments(&params))?;
        }
        if format.primitives.is_none() {
            return Ok(());
        }
        if block_places > 0 {
            exclusive_sum(planner, cover.part(0, 4 * block_places))?;
            planner.dispatch(
                reference_list_blocks(),
                workgroups(blocks, THREADS)?,
                arguments(&params),
            )?;
        }
        exclusive_sum(planner, cover.part(4 * block_places, u64::MAX))?;
        let groups = workgroups(params.primitives.into(), THREADS)?;
        planner.dispatch(validate_primitives(), groups, arguments(&params))
    }
}

/// Replaces each word by the sum of the words before it.
fn exclusive_sum(planner: &mut Planner<'_>, words: Range) -> Result<(), Error> {
    let (count, sums) = (
        Counted::fixed((words.size() / 4) as u32),
        Prefixes::exclusive(scan::Layout::words(1).at(words)),
    );
    let job = ScanJob::new(count, words, Items::new(Operator::number::<u32>(Op::Sum), None));
    planner.run(ScanJob { store: Some(&sums), in_place: true, ..job })
}

/// Makes an error about a device limit name the argument `primitives`, which is what made the scratch so large.
fn blame_primitives(error: Error) -> Error {
    match error {
        Error::Limit { limit, needed, available, .. } => {
            Error::Limit { argument: "primitives", limit, needed, available }
        }
        other => other,
    }
}

/// Returns the number of workgroups for one level.
///
/// Only the GPU knows a level's size, but an indirect dispatch costs as much as two direct ones. So a level is
/// sized for what it is likely to hold, and its threads take several slots each if it holds more. A level more than
/// twice as deep as a balanced tree is likely to be almost empty.
fn level_workgroups(tree_kind: TreeKind, blocks: u64, depth: u32) -> Result<u32, Error> {
    let (width, blocks) = (u64::from(tree_kind.width()), blocks.max(1));
    let most_slots = width.saturating_pow(depth).min(width * blocks);
    let needed = workgroups(most_slots, THREADS * MAX_ROUNDS)?;
    let is_likely_sparse = depth > 2 * (blocks.ilog(width) + 1);
    let likely_slots = if is_likely_sparse { 0 } else { most_slots.min(blocks) };
    Ok(workgroups(likely_slots, THREADS)?.min(ENOUGH_WORKGROUPS).max(needed))
}
