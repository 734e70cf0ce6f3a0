//! Helpers that build small trees, edit their bytes, and inspect them.

use bytemuck::Pod;
use upsweep_bvh_reference::{Bounds, Header, Leaves, Quad, Tree, encode, walk_qbvh6};
use upsweep_bvh_stats::{FaultKind, Format, Inspector, Report};
use upsweep_testkit::{Gpu, run_on_garbage, tuned};

/// The offset of the root after a Level Zero header.
pub(crate) const ROOT: usize = 128;
pub(crate) const UNIT: Bounds = Bounds { lower: [0.0; 3], upper: [1.0; 3] };

/// Inspects a tree that lies between guard bytes. The scratch and the report start as garbage.
pub(crate) fn inspect<T: Pod>(gpu: &Gpu, format: Format, tree: &[T]) -> Report {
    let blocks = size_of_val(tree) as u64 / format.block_size();
    let (tree, report) = (gpu.guarded(tree), gpu.garbage(Report::SIZE));
    let tree = tree.slice_of(blocks as usize);
    let inspector = Inspector::new(&gpu.context).unwrap();
    let inspection = inspector.inspect(format, tree, report.slice());
    run_on_garbage!(gpu, inspection).unwrap();
    Report::from_bytes(&report.read()).unwrap()
}

/// Returns the GPU's report on a QBVH6 tree, after asserting that it agrees with the CPU walk.
#[track_caller]
pub(crate) fn checked_on(gpu: &Gpu, bytes: &[u8]) -> Report {
    let report = inspect(gpu, Format::qbvh6(), bytes);
    let differences = walk_qbvh6(bytes, None, Format::DEFAULT_DEPTH_LIMIT).differences(&report);
    assert!(differences.is_empty(), "{gpu}: {differences:#?}");
    report
}

#[track_caller]
pub(crate) fn checked(bytes: &[u8]) -> Report {
    checked_on(tuned(), bytes)
}

/// Returns each fault's kind, count and first offset.
pub(crate) fn faults(report: &Report) -> Vec<(FaultKind, u64, usize)> {
    report.faults.iter().map(|it| (it.kind, it.count, it.first_offset as usize)).collect()
}

pub(crate) fn random_tree(seed: u64, leaves: usize) -> Vec<u8> {
    let space = Bounds { lower: [-3.0, 0.5, -40.0], upper: [5.0, 4.0, -33.0] };
    encode(&Tree::random(seed, space, leaves, Leaves::Mixed), Header::LevelZero)
}

pub(crate) fn node(children: impl IntoIterator<Item = Tree>) -> Tree {
    Tree::inner(children.into_iter().map(Some).collect())
}

/// A quad that spans the unit cube.
pub(crate) fn quad(is_pair: bool) -> Quad {
    Quad { vertices: [[0.0; 3], [1.0, 0.0, 0.0], [1.0; 3], [1.0; 3]], is_pair }
}

/// Returns a copy of `bytes` with `value` written at byte `at`.
pub(crate) fn edited(bytes: &[u8], at: usize, value: impl Pod) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at..][..size_of_val(&value)].copy_from_slice(bytemuck::bytes_of(&value));
    bytes
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-5 * expected, "{actual:e} is not {expected:e}");
}
