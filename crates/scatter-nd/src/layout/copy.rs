//! Copies the data to the output of a scatter that is not in place.

use upsweep_kernels::internal::{Planner, Range};

use crate::Error;
use crate::element::Format;
use crate::kernels::{self, CopyTailParams};

/// Copies exactly `len` elements. If they end in the middle of a word, the rest of that word keeps its value.
pub(crate) fn copy_elements(
    planner: &mut Planner<'_>,
    source: Range,
    target: Range,
    format: Format,
    len: u64,
) -> Result<(), Error> {
    // The tail's kernel is compiled even if this length does not need it, so that no other length has to wait.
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
