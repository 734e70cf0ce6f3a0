//! A test of each family of kernels against the CPU, short enough to repeat everywhere. The
//! primitives' own tests go deeper on one driver.
//!
//! Tests named `tiles_` cover the work that spans subgroups and workgroups, and those named
//! `stalls_` force its fallback.

mod scan;
mod scatter;
mod sort;
mod whole;

use std::fmt::Debug;

use anyhow::{Result, bail, ensure};
pub use scan::*;
pub use scatter::*;
pub use sort::*;
use upsweep_kernels::Path;
use upsweep_kernels::internal::{Stalls, with_stalls};
pub use whole::*;

use crate::Gpu;

/// Calls the macro `$with` on the names of the tour's tests.
#[macro_export]
macro_rules! with_tour {
    ($with:ident) => {
        $with! {
            tiles_scan tiles_sort tiles_scatter stalls_scan stalls_sort
            scan_in_place scan_of_floats scan_with_an_operator segmented_scan compaction
            sort_of_few_keys sort_of_wide_keys sort_of_rows
            ordered_scatter gather
            operands_in_one_buffer self_check lost_device
        }
    };
}

/// Many tiles of every kernel, and a partial one.
const LEN: usize = 100_003;

/// A race needs several runs to show.
const RUNS: usize = 5;

fn same<T: PartialEq + Debug>(what: &str, actual: &[T], expected: &[T]) -> Result<()> {
    ensure!(actual.len() == expected.len(), "{what}: the lengths differ");
    match actual.iter().zip(expected).position(|(actual, expected)| actual != expected) {
        Some(at) => bail!("{what}: element {at} is {:?}, not {:?}", actual[at], expected[at]),
        None => Ok(()),
    }
}

/// Runs `test` with every third tile late.
async fn stalled(gpu: &Gpu, test: impl AsyncFnOnce(&Gpu) -> Result<()>) -> Result<()> {
    let counter = gpu.buffer(&[0u32]);
    let context = with_stalls(&gpu.context, Stalls { every: 3, counter: counter.clone() });
    test(&Gpu { context, ..gpu.clone() }).await?;
    let fallbacks = gpu.read::<u32>(&counter).await?[0];
    // Only the tuned path is sure to wait at all.
    ensure!(fallbacks > 0 || gpu.context.path() == Path::Portable, "the fallback never ran");
    Ok(())
}
