//! Devices, guarded buffers, seeded inputs and the CPU's scan. Its users choose the version of wgpu.
//!
//! Without an adapter a test's device panics: a GPU test never skips.

#[cfg(not(target_family = "wasm"))]
mod blocking;
pub mod clustered;
mod gpu;
#[cfg(not(target_family = "wasm"))]
mod guarded;
mod kernel;
mod number;

pub use fastrand::Rng;
pub use gpu::Gpu;
pub use kernel::Kernel;
pub use number::{Number, Ordered, bits_of, live_lines, numbers};
#[cfg(not(target_family = "wasm"))]
pub use {blocking::*, guarded::Guarded};

/// The reference for every scan: `first`, and then that combined with ever more of `input`.
pub fn prefixes<'a, T: Copy + 'a>(
    input: impl IntoIterator<Item = &'a T>,
    first: T,
    combine: impl Fn(T, T) -> T,
) -> Vec<T> {
    let mut running = first;
    let through = input.into_iter().map(|&element| {
        running = combine(running, element);
        running
    });
    [first].into_iter().chain(through).collect()
}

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
#[macro_export]
macro_rules! proptest_config {
    ($cases:expr) => {
        proptest::test_runner::Config {
            cases: $cases,
            rng_seed: proptest::test_runner::RngSeed::Fixed(0x5eed),
            failure_persistence: None,
            max_shrink_iters: 40,
            ..Default::default()
        }
    };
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

/// Lets a builder take an option only if the case has it.
#[allow(missing_docs)]
pub trait Maybe: Sized {
    fn maybe<T>(self, option: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, condition: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if condition { set(self) } else { self }
    }
}

impl<B> Maybe for B {}
