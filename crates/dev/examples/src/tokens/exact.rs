//! The distribution that the draws should follow.

use upsweep_top_k::Sampling;

/// Each token's probability, for logits of which some are finite and none is NaN or +inf.
pub fn probabilities(logits: &[f32], how: Sampling) -> Vec<f64> {
    let mut order: Vec<usize> = (0..logits.len()).collect();
    order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
    let ratio = |token: usize| {
        (f64::from(logits[token] - logits[order[0]]) / f64::from(how.temperature)).exp()
    };
    let top_k = match how.top_k {
        _ if how.temperature <= 0.0 => 1,
        0 => order.len(),
        k => order.len().min(k as usize),
    };
    let nucleus =
        f64::from(how.top_p) * order[..top_k].iter().map(|&token| ratio(token)).sum::<f64>();
    let (mut weights, mut total) = (vec![0.0; logits.len()], 1.0);
    weights[order[0]] = total;
    for &token in &order[1..top_k] {
        if total >= nucleus || ratio(token) < how.min_p.into() {
            break;
        }
        weights[token] = ratio(token);
        total += weights[token];
    }
    weights.into_iter().map(|weight| weight / total).collect()
}

/// The total variation distance: 0 for equal distributions, and 1 for disjoint ones.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}
