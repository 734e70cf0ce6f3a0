//! Turns segment offsets into head flags, for a scan by offsets; see `scan/mark_heads.wgsl`.

use upsweep_kernels::internal::shaders::scan;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Bounds, Counted, Planner, Range, Variant};
use upsweep_kernels::{Error, params};

use crate::engine::load::Flags;

const THREADS: u32 = 256;

params! {
    struct MarkParams {
        count: Counted,
        /// The bitmap of head flags.
        heads: Range,
    }
}

/// Returns the variant that clears the bitmap if `clears`, or else the one that sets its bits.
pub(crate) fn variant(clears: bool) -> Variant {
    Variant::new(scan::MARK_HEADS, "ups_mark_heads")
        .constant("UPS_THREADS", THREADS)
        .specialize("UPS_CLEARS", clears)
        .params::<MarkParams>()
        .params::<Bounds>()
}

/// Builds a bitmap in scratch, in which an element's bit is set if one of the segments starts there.
pub(crate) fn mark_heads(
    planner: &mut Planner<'_>,
    count: Counted,
    bounds: Bounds,
) -> Result<Flags, Error> {
    // There is a bit for the index after the last element too, where the last segment may end.
    let words = count.limit / 32 + 1;
    let heads = planner.scratch(words.into());
    for (clears, threads) in [(true, words), (false, bounds.segments)] {
        let arguments = Arguments::from(&MarkParams { count, heads }).with(&bounds);
        planner.dispatch(variant(clears), workgroups(threads.into(), THREADS)?, arguments)?;
    }
    Ok(Flags { flags: heads, bits: 1 })
}
