//! The tests of transforms. Each compares the GPU with a plain loop on the CPU.

mod arrays;
mod columns;
mod numbers64;
mod refusals;
mod views;

use bytemuck::Pod;
use upsweep_testkit::random_words;

/// Lengths that end inside a word, inside a tile, at the end of one and just after it.
const LENGTHS: [usize; 7] = [0, 1, 3, 255, 4096, 4097, 9002];

/// Returns `len` elements of random bits.
fn random<T: Pod>(seed: u64, len: usize) -> Vec<T> {
    let words = random_words(seed, (len * size_of::<T>()).div_ceil(4));
    bytemuck::pod_collect_to_vec(&bytemuck::cast_slice::<_, u8>(&words)[..len * size_of::<T>()])
}

/// Returns `before` with its first `live` elements replaced by those that `element` gives for their indices.
fn overwritten<T: Copy>(before: &[T], live: usize, element: impl Fn(usize) -> T) -> Vec<T> {
    (0..live).map(element).chain(before[live..].iter().copied()).collect()
}
