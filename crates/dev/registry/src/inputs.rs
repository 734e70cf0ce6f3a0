//! Random inputs that several primitives' cases share. Each word is a function of its index, so a run is repeatable,
//! and the benchmark's large inputs can be made on every core.

use rayon::prelude::*;

/// Returns `n` words, each of which `word` makes from its index.
pub(crate) fn words(n: usize, word: impl Fn(usize) -> u32 + Sync + Send) -> Vec<u32> {
    (0..n).into_par_iter().map(word).collect()
}

/// Returns word `index` of the random stream number `stream`. The generator is SplitMix64, which can jump to any
/// index.
pub fn random(stream: u64, index: usize) -> u32 {
    let mut bits = ((stream << 40) + index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 32) as u32
}

pub(crate) fn random_words(n: usize) -> Vec<u32> {
    words(n, |index| random(0, index))
}

/// Returns the bits of an `f32` that is a whole number from -3 to 3. Sums of such numbers stay far below 2^24, so
/// they are exact in any order.
pub(crate) fn small_float(random: u32) -> u32 {
    ((random % 7) as f32 - 3.0).to_bits()
}

/// Adds two `f32` that are given as their bits.
pub(crate) fn add_floats(a: u32, b: u32) -> u32 {
    (f32::from_bits(a) + f32::from_bits(b)).to_bits()
}

/// A function that turns a random word into the length of a segment.
type Length = fn(u32) -> u32;

/// The distributions of segment lengths that the benchmark times, each with the end of its case's name.
pub(crate) const SEGMENT_LENGTHS: [(&str, Length); 4] = [
    ("mean_4", |random| random % 9),
    ("mean_30", |random| random % 61),
    ("mean_1000", |random| random % 2001),
    ("power_law", |random| u32::MAX / random.max(1)),
];

/// Cuts `len` elements into segments whose lengths `length` chooses, and returns their offsets from 0 to `len`.
pub(crate) fn random_offsets(len: u32, length: Length) -> Vec<u32> {
    let (mut offsets, mut end) = (vec![0], 0);
    while end < len {
        end += length(random(1, offsets.len())).min(len - end);
        offsets.push(end);
    }
    offsets
}

/// Returns `n` sorted keys, in runs of equal keys whose mean length is 30.
pub(crate) fn runs_of_30(n: usize) -> Vec<u32> {
    let rises = words(n, |index| random(1, index).is_multiple_of(30).into());
    upsweep_testkit::prefixes(&rises, 0, u32::wrapping_add).split_off(1)
}

/// Returns the bits of a normally distributed `f32`, made by the Box-Muller transform.
pub fn normal(index: usize) -> u32 {
    let [radius, turn] =
        [0, 1].map(|stream| (f64::from(random(stream, index)) + 0.5) / 2f64.powi(32));
    (((-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * turn).cos()) as f32).to_bits()
}
