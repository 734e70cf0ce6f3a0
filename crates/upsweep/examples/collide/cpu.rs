//! Finds the pairs on the CPU by another method, sweep and prune, to check the GPU's.

use crate::world::{Body, Pair};

/// Returns the pairs of a lower and a higher index whose boxes overlap or touch, in order.
pub(crate) fn pairs_on_cpu(bodies: &[Body]) -> Vec<Pair> {
    let mut along_x = Vec::from_iter((0u32..).zip(bodies.iter().map(|it| it.bounds)));
    along_x.sort_by(|a, b| a.1.lower[0].total_cmp(&b.1.lower[0]));
    let mut pairs = Vec::new();
    for (place, &(index, own)) in along_x.iter().enumerate() {
        let near = along_x[place + 1..].iter().take_while(|it| it.1.lower[0] <= own.upper[0]);
        for &(other_index, other) in near {
            if (1..3).all(|axis| {
                own.lower[axis] <= other.upper[axis] && other.lower[axis] <= own.upper[axis]
            }) {
                pairs.push((index.min(other_index), index.max(other_index)));
            }
        }
    }
    pairs.sort_unstable();
    pairs
}
