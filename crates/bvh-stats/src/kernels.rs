//! The kernels of the walk, and the dispatches that make up a plan.

use upsweep_kernels::internal::shaders::{File, bvh_stats};
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Profile, Range, Variant};
use upsweep_scan::Op;
use upsweep_scan::internal::{self as scan, Items, Operator, Prefixes, ScanJob};

use crate::format::Layout;
use crate::node_layout::NodeParams;
use crate::{Error, Format, raw};

const THREADS: u32 = 256;
/// Enough to fill a large GPU.
const ENOUGH_WORKGROUPS: u32 = 1024;
/// The most slots that a thread takes. It keeps a workgroup's digits from overflowing, and a thread
/// below the 65,535 loop iterations after which older lavapipe gives up.
const MAX_ROUNDS: u32 = 128;
/// Each tier of list summaries spans 2^FAN_BITS times the blocks of the one before.
const FAN_BITS: u32 = 5;
/// The size of `UpsStretch`.
const SUMMARY_WORDS: u64 = 12;

const _: () = assert!(raw::DIGITS <= THREADS && THREADS * MAX_ROUNDS < 1 << 16);

upsweep_kernels::params! {
    struct WalkParams {
        workgroups: u32,
        count: Counted,
        tree: Range,
        report: Range,
        marks: Range,
        queue: Range,
        summaries: Range,
        /// The root's block, or `UPS_NONE` to let the format find it.
        root: u32,
        spatial_splits: u32,
        /// The level of the nodes that this dispatch opens. Level 0 has the root as its only child.
        depth: u32,
        depth_limit: u32,
        /// How many tiers of list summaries are ready.
        tiers: u32,
        /// See `primitives.wgsl`. It is none if the primitives are not checked.
        cover: Range,
        primitives: u32,
        first_name: u32,
    }
}

fn kernel(file: File, entry: &'static str, format: &Format) -> Variant {
    let layout = format.layout;
    let variant = Variant::new(file, entry)
        .params::<WalkParams>()
        .params::<NodeParams>()
        .constant("UPS_THREADS", THREADS)
        .constant("UPS_WIDTH", layout.width())
        .constant("UPS_MARKS", layout.marks())
        .constant("UPS_BLOCK_WORDS", format.block_size() as u32 / 4)
        .constant("UPS_TIER_BITS", FAN_BITS);
    raw::constants(layout).fold(variant, |variant, (name, value)| variant.constant(name, value))
}

fn clear(format: &Format) -> Variant {
    kernel(bvh_stats::CLEAR, "ups_clear", format)
}

fn summarise_lists() -> Variant {
    kernel(bvh_stats::QBVH6_LISTS, "ups_summarise_lists", &Format::qbvh6())
}

fn walk_level(format: &Format) -> Variant {
    kernel(bvh_stats::WALK, "ups_walk_level", format).choose(match format.layout {
        Layout::Qbvh6 => bvh_stats::format::QBVH6,
        Layout::Binary => bvh_stats::format::BINARY,
    })
}

fn name_listed() -> Variant {
    kernel(bvh_stats::QBVH6_NAMES, "ups_name_listed", &Format::qbvh6())
}

fn judge_primitives() -> Variant {
    kernel(bvh_stats::PRIMITIVES, "ups_judge_primitives", &Format::binary())
}

/// Every kernel that a plan may use on `profile`.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let by_format = [Format::qbvh6(), Format::binary()].map(|it| [clear(&it), walk_level(&it)]);
    let others = [summarise_lists(), name_listed(), judge_primitives()];
    [by_format.concat(), others.into(), upsweep_scan::variants(profile)].concat()
}

/// The walk of `count` blocks of `tree`.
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
        let (layout, blocks) = (format.layout, u64::from(count.limit));
        let has_summaries = |tier: u32| layout == Layout::Qbvh6 && blocks > 1 << (FAN_BITS * tier);
        let summaries = |tier: u32| 2 * blocks.div_ceil(1 << (FAN_BITS * tier));
        let marks = planner.scratch((blocks * u64::from(layout.marks())).div_ceil(32));
        let listed = if layout == Layout::Qbvh6 { 2 * (blocks + 1) } else { 0 };
        let cover =
            format.primitives.map_or(Range::NONE, |it| planner.scratch(listed + u64::from(it) + 1));
        planner.check_fits(cover).map_err(about_primitives)?;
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
            first_name: listed as u32,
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
        for depth in 0..=format.depth_limit.min(count.limit) {
            params.depth = depth;
            params.workgroups = level_workgroups(layout, blocks, depth)?;
            planner.dispatch(walk.clone(), params.workgroups, arguments(&params))?;
        }
        if format.primitives.is_none() {
            return Ok(());
        }
        if listed > 0 {
            add_up(planner, cover.part(0, 4 * listed))?;
            planner.dispatch(name_listed(), workgroups(blocks, THREADS)?, arguments(&params))?;
        }
        add_up(planner, cover.part(4 * listed, u64::MAX))?;
        let groups = workgroups(params.primitives.into(), THREADS)?;
        planner.dispatch(judge_primitives(), groups, arguments(&params))
    }
}

/// Replaces each word by the sum of those before it.
fn add_up(planner: &mut Planner<'_>, words: Range) -> Result<(), Error> {
    let (count, sums) = (
        Counted::fixed((words.size() / 4) as u32),
        Prefixes::exclusive(scan::Layout::words(1).at(words)),
    );
    let job = ScanJob::new(count, words, Items::new(Operator::number::<u32>(Op::Sum), None));
    planner.run(ScanJob { store: Some(&sums), in_place: true, ..job })
}

fn about_primitives(error: Error) -> Error {
    match error {
        Error::Limit { limit, needed, available, .. } => {
            Error::Limit { argument: "primitives", limit, needed, available }
        }
        other => other,
    }
}

/// An indirect dispatch costs as much as two, so a level is sized for what it is likely to hold, and
/// its threads take several slots each if it holds more.
fn level_workgroups(layout: Layout, blocks: u64, depth: u32) -> Result<u32, Error> {
    let (width, blocks) = (u64::from(layout.width()), blocks.max(1));
    let most_slots = width.saturating_pow(depth).min(width * blocks);
    let needed = workgroups(most_slots, THREADS * MAX_ROUNDS)?;
    let is_likely_sparse = depth > 2 * (blocks.ilog(width) + 1);
    let likely_slots = if is_likely_sparse { 0 } else { most_slots.min(blocks) };
    Ok(workgroups(likely_slots, THREADS)?.min(ENOUGH_WORKGROUPS).max(needed))
}
