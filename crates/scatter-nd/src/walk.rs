//! The kernels that apply sorted runs; see `runs.wgsl`.

use upsweep_kernels::internal::shaders::scatter_nd::{self as wgsl, shortcut};

use crate::Reduction;
use crate::element::Format;
use crate::kernels::THREADS;
use crate::pass::{Load, Pass, Tile, WIDE, reduction_file, tiled, without_needless_sign};

/// The positions between two cuts of a long run.
pub(crate) const BLOCK: u32 = 512;
/// Loop rounds in a span of the long walk. Two spans stay below the 65,535 that lavapipe allows.
const ROUNDS: u32 = 30_000;
/// `UPS_MAX_STRIP`.
const LONG_STRIP: u32 = 16;
/// Most blocks have no long run, so a workgroup looks at up to this many,
const MAX_STINTS: u32 = 8;
/// as long as that leaves enough workgroups to fill a device.
const ENOUGH_WORKGROUPS: u32 = 1024;

pub(crate) fn passes(reduction: Reduction, load: Load, folds: bool) -> Vec<Pass> {
    let (format, Load { width, tuples, .. }) =
        (without_needless_sign(load.format, reduction), load);
    let is_f32_sum = (format, reduction) == (Format::of::<f32>(), Reduction::Add);
    let variant = |file, entry, tile| {
        tiled(file, entry, format, tile)
            .choose(format.owned_target())
            .choose(reduction_file(reduction))
            .constant("UPS_BLOCK", BLOCK)
            .specialize("UPS_FOLDS", folds)
    };
    // Each column of each update in a batch is a copy of the arithmetic, so only f32 sums get 8.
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
        .choose(if is_f32_sum { shortcut::F32_SUM } else { shortcut::NONE })
        .constant("UPS_ITEMS", items);
    let span = span(THREADS / width.clamp(1, LONG_STRIP) / 4 * 4 * items, folds);
    let long = |first_position, blocks, steps| Pass {
        first_position,
        span: Some(span),
        ..Pass::new((long.clone(), Tile { steps, ..tile }), blocks)
    };
    let blocks = if tuples > BLOCK { tuples.div_ceil(BLOCK) } else { 0 };
    let stints = (blocks * width.div_ceil(LONG_STRIP) / ENOUGH_WORKGROUPS).clamp(1, MAX_STINTS);
    let late_spans = (2 * span..tuples).step_by(span as usize).map(|at| long(at, 1, 1));
    [short, long(0, blocks, stints)].into_iter().chain(late_spans).collect()
}

/// The positions in a span, for batches of so many steps. A batch costs every thread a few rounds, and
/// one thread in 16 a round for every 4 steps.
fn span(batch: u32, folds: bool) -> u32 {
    let steps = ROUNDS / (6 + batch / 64) * batch;
    if folds { steps.min(1 << 20) * BLOCK } else { steps / BLOCK * BLOCK }
}
