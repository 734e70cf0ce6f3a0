//! What the tests, the examples and the benchmark share: devices ([`Gpu`]), operands between guard bytes, seeded
//! inputs, and CPU references for scans and for the order of keys.
//!
//! A typical test loops over `both_paths()`, uploads its operands with `Gpu::guarded`, runs a builder with
//! `run_on_garbage!`, and compares the result with a CPU reference by [`assert_same`]. Opening a device panics if
//! there is no adapter, so a GPU test is never silently skipped. The crate that uses this one chooses the version of
//! wgpu.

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

/// Scans `input` on the CPU. The result starts with `first` and has one element more than `input`. So without its
/// last element it is the exclusive scan, and without its first it is the inclusive scan.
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

/// Returns `len` random words, which are the same for the same `seed`.
pub fn random_words(seed: u64, len: usize) -> Vec<u32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.u32(..)).collect()
}

/// Advances the state of a SplitMix64 generator and returns its output, as the sampler does with a seed.
pub fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let once = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let twice = (once ^ (once >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    twice ^ (twice >> 31)
}

/// Returns lengths worth testing: 0, 1 and 2, and then one below, at and one above each of `edges`.
pub fn around(edges: &[usize]) -> Vec<usize> {
    [1].iter().chain(edges).flat_map(|&edge| [edge - 1, edge, edge + 1]).collect()
}

/// Makes a proptest configuration that runs `cases` cases from a fixed seed, so that every run tests the same ones.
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

/// Asserts that two slices are equal. Unlike `assert_eq!`, it prints only the first difference, after the label
/// `what`.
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

/// Sets a builder's options conditionally, without breaking a chain of calls.
pub trait Maybe: Sized {
    /// Calls `set` with the value in `option`, if there is one.
    fn maybe<T>(self, option: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => set(self, value),
            None => self,
        }
    }

    /// Calls `set` if `condition` is true.
    fn when(self, condition: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if condition { set(self) } else { self }
    }
}

impl<B> Maybe for B {}
