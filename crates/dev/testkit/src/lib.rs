//! Devices, guarded buffers and seeded inputs for Upsweep's tests.
//!
//! Without an adapter everything here panics: a GPU test never skips.

mod gpu;
mod guarded;

pub use fastrand::Rng;
pub use gpu::{Gpu, adapter, both_paths, portable, tuned};
pub use guarded::Guarded;
use proptest::test_runner::{Config, RngSeed};

/// `len` seeded random words.
pub fn random_words(seed: u64, len: usize) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// The lengths one below, at and one above each of `edges`, after 0, 1 and 2.
pub fn around(edges: &[usize]) -> Vec<usize> {
    [1].iter().chain(edges).flat_map(|&edge| [edge - 1, edge, edge + 1]).collect()
}

/// A seeded proptest run of `cases` cases.
pub fn proptest_config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x5eed),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    }
}

/// Like `assert_eq!` on slices, but prints only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(
    actual: &[T],
    expected: &[T],
    what: impl std::fmt::Display,
) {
    assert_eq!(actual.len(), expected.len(), "{what}: lengths differ");
    if let Some(at) = actual.iter().zip(expected).position(|(a, b)| a != b) {
        panic!(
            "{what}: element {at} of {} is {:?}, not {:?}",
            actual.len(),
            actual[at],
            expected[at]
        );
    }
}
