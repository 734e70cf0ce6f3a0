//! One host-slice call for each primitive that has one, for the tests of failures. A host-slice call, such as
//! `sort_slice`, uploads a Rust slice to the caller's device, runs, and reads the result back.

use pollster::block_on;
use upsweep_bvh_stats::{Format, Inspector};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Error, Op, Scanner};
use upsweep_scatter_nd::{Reduction, Scatterer};
use upsweep_testkit::Gpu;

/// Runs a primitive on a slice of words.
pub(crate) type Call = fn(&Gpu, &mut [u32]) -> Result<(), Error>;

/// Each call, with a name for messages.
pub(crate) const CALLS: [(&str, Call); 4] = [
    ("scan", |gpu, data| {
        block_on(Scanner::new(&gpu.context, Op::Sum)?.exclusive_slice(&gpu.queue, data)).map(drop)
    }),
    ("sort", |gpu, data| block_on(Sorter::<u32>::new(&gpu.context)?.sort_slice(&gpu.queue, data))),
    ("scatter", |gpu, data| {
        let (shape, scatterer) = ([data.len()], Scatterer::new(&gpu.context)?);
        let (indices, updates) = ((&[0i32][..], &[1, 1][..]), (&[5][..], &[1][..]));
        block_on(scatterer.scatter_slice(
            &gpu.queue,
            (data, &shape),
            indices,
            updates,
            Reduction::Add,
        ))
    }),
    ("BVH", |gpu, data| {
        let inspector = Inspector::new(&gpu.context)?;
        block_on(inspector.inspect_slice(&gpu.queue, Format::binary(), data)).map(drop)
    }),
];

/// Runs `call` on `data`, which must be a [`countdown`], and returns its error. Panics if the call succeeds or
/// changes the data.
#[track_caller]
pub(crate) fn expect_error(gpu: &Gpu, (name, call): (&str, Call), data: &mut [u32]) -> Error {
    let error = call(gpu, data).expect_err(name);
    assert!(data.iter().copied().eq((1..=data.len() as u32).rev()), "{name} changed the data");
    error
}

/// The numbers from `len` down to 1.
pub(crate) fn countdown(len: u32) -> Vec<u32> {
    (1..=len).rev().collect()
}
