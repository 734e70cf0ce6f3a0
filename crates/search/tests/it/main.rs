//! Tests searches and merges against the standard library, on both paths.

mod bounds;
mod merges;

use upsweep_testkit::{Number, Ordered, Rng, numbers};

/// Returns `len` random keys in `order`, with anything from one distinct key to all distinct.
fn sorted<K: Number>(rng: &mut Rng, len: usize, order: Ordered) -> Vec<K> {
    let distinct = [1, 30, len, len][rng.usize(..4)];
    let mut keys = numbers::<K>(rng, len, distinct);
    keys.sort_by(|&a, &b| order.compare(a, b));
    keys
}

/// Returns `len` half the time, and otherwise a random count up to it.
fn any_count(rng: &mut Rng, len: usize) -> usize {
    if rng.bool() { len } else { rng.usize(..=len) }
}
