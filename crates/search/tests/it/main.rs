//! Searches and merges against the standard library, on both paths.

mod bounds;
mod merges;

use upsweep_testkit::{Number, Ordered, Rng, numbers};

fn sorted<K: Number>(rng: &mut Rng, len: usize, order: Ordered) -> Vec<K> {
    let distinct = [1, 30, len, len][rng.usize(..4)];
    let mut keys = numbers::<K>(rng, len, distinct);
    keys.sort_by(|&a, &b| order.compare(a, b));
    keys
}

/// All of `len`, or some.
fn any_count(rng: &mut Rng, len: usize) -> usize {
    if rng.bool() { len } else { rng.usize(..=len) }
}
