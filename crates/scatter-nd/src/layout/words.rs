//! Fills and copies.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Planner, Range};

use crate::Error;
use crate::element::Format;
use crate::kernels::{self, CopyTailParams, FillParams, THREADS};

/// Fills `range` with the two words of `pair` in turn.
pub(super) fn fill(planner: &mut Planner<'_>, range: Range, pair: [u32; 2]) -> Result<(), Error> {
    for (first, words) in planner.windows(range.size() / 4, THREADS, 4, 0)? {
        let target = range.part(4 * first, 4 * words);
        let params = FillParams { words: words as u32, pair, target };
        let groups = workgroups(words, THREADS)?;
        planner.dispatch(kernels::fill(), groups, &params)?;
    }
    Ok(())
}

/// Copies exactly `len` elements: the rest of the last word is not the tensor's.
pub(crate) fn copy_elements(
    planner: &mut Planner<'_>,
    source: Range,
    target: Range,
    format: Format,
    len: u64,
) -> Result<(), Error> {
    if format.bits < 32 {
        planner.prepare(vec![kernels::copy_tail()]);
    }
    let bytes = len * format.bytes();
    let (whole, tail) = (bytes - bytes % 4, bytes % 4);
    planner.copy(source.part(0, whole), target)?;
    if tail == 0 {
        return Ok(());
    }
    let [source, target] = [source, target].map(|range| range.part(whole, 4));
    let mask = (1 << (8 * tail)) - 1;
    planner.dispatch(kernels::copy_tail(), 1, &CopyTailParams { mask, source, target })
}
