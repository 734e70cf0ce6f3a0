//! Chooses the passes that apply sorted runs of updates: `walk.wgsl` for the start of every run, and then
//! `long_walk.wgsl` for the rest of the long ones. `runs.wgsl` explains runs and cuts.

use upsweep_kernels::internal::shaders::scatter_nd::{self as wgsl, scatter_fast_sum};

use crate::Reduction;
use crate::element::Format;
use crate::kernels::THREADS;
use crate::pass::{Pass, Tile, WIDE, Workload, reduction_choice, tiled, without_needless_sign};

/// The number of positions between two cuts of a long run.
pub(crate) const BLOCK: u32 = 512;
/// The loop iterations that a thread of the long walk may make in one span. The first dispatch covers up to two
/// spans, which must stay below the 65,535 iterations after which lavapipe 22.3 leaves all loops.
const ROUNDS: u32 = 30_000;
/// The most columns that a workgroup of the long walk takes. It must equal `UPS_MAX_STRIP` in `long_walk.wgsl`.
const LONG_STRIP: u32 = 16;
/// The most blocks that a workgroup of the long walk looks at. Most blocks have no long run, so a workgroup for
/// each would be wasted.
const MAX_BLOCKS_PER_WORKGROUP: u32 = 8;
/// Workgroups take several blocks only as far as that leaves this many, which is enough to fill a large GPU.
const ENOUGH_WORKGROUPS: u32 = 1024;

/// Returns the passes of a walk over `workload`. With `folds`, the updates of a long run may be regrouped.
pub(crate) fn passes(reduction: Reduction, workload: Workload, folds: bool) -> Vec<Pass> {
    let (format, Workload { width, tuples, .. }) =
        (without_needless_sign(workload.format, reduction), workload);
    let is_f32_sum = (format, reduction) == (Format::of::<f32>(), Reduction::Add);
    let variant = |file, entry, tile| {
        tiled(file, entry, format, tile)
            .choose(format.owned_target())
            .choose(reduction_choice(reduction))
            .constant("UPS_BLOCK", BLOCK)
            .specialize("UPS_FOLDS", folds)
    };
    // Unrolling copies the arithmetic for each column of each update in a batch. Only an f32 sum gets 8 copies.
    let (columns, batch) = match is_f32_sum {
        true if width >= WIDE => (4, 2),
        true => (1, 8),
        false => (1, 4),
    };
    let tile = Tile { max_strip: 64, columns, steps: 1 };
    let short = variant(wgsl::WALK, "ups_walk", tile).constant("UPS_BATCH", batch);
    let short = Pass::new((short, tile), tuples);

    let (tile, items) =
        (Tile { max_strip: LONG_STRIP, columns: 1, steps: 1 }, 256 / format.bits.max(32));
    let long = variant(wgsl::LONG_WALK, "ups_long_walk", tile)
        .choose(if is_f32_sum { scatter_fast_sum::HARDWARE_F32 } else { scatter_fast_sum::NONE })
        .constant("UPS_ITEMS", items);
    let span = span(THREADS / width.clamp(1, LONG_STRIP) / 4 * 4 * items, folds);
    let long = |first_position, blocks, steps| Pass {
        first_position,
        span: Some(span),
        ..Pass::new((long.clone(), Tile { steps, ..tile }), blocks)
    };
    let blocks = if tuples > BLOCK { tuples.div_ceil(BLOCK) } else { 0 };
    let blocks_per_workgroup = (blocks * width.div_ceil(LONG_STRIP) / ENOUGH_WORKGROUPS)
        .clamp(1, MAX_BLOCKS_PER_WORKGROUP);
    // The first dispatch of the long walk always covers the first two spans, and each later span gets one more.
    let late_spans = (2 * span..tuples).step_by(span as usize).map(|at| long(at, 1, 1));
    [short, long(0, blocks, blocks_per_workgroup)].into_iter().chain(late_spans).collect()
}

/// Returns the number of positions in a span, for batches of `batch` steps.
///
/// A batch costs every thread about 6 loop iterations. Applying it costs an iteration for every 4 steps, but falls
/// to each thread only once in 16 batches. With `folds`, a step is a whole block.
fn span(batch: u32, folds: bool) -> u32 {
    let steps = ROUNDS / (6 + batch / 64) * batch;
    if folds { steps.min(1 << 20) * BLOCK } else { steps / BLOCK * BLOCK }
}
