//! Computes on the CPU the exact distribution that the GPU's draws should follow.

use upsweep::Sampling;

/// Returns each token's probability after the temperature, top-k, top-p and min-p have been applied. At least one
/// logit must be finite, and none may be NaN or +inf.
pub(crate) fn probabilities(logits: &[f32], sampling: Sampling) -> Vec<f64> {
    let mut order: Vec<usize> = (0..logits.len()).collect();
    order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
    // A token's probability, divided by the likeliest token's.
    let ratio = |token: usize| {
        (f64::from(logits[token] - logits[order[0]]) / f64::from(sampling.temperature)).exp()
    };
    let top_k = match sampling.top_k {
        _ if sampling.temperature <= 0.0 => 1,
        0 => order.len(),
        k => order.len().min(k as usize),
    };
    // Top-p keeps tokens, the likeliest first, until their ratios add up to this.
    let nucleus =
        f64::from(sampling.top_p) * order[..top_k].iter().map(|&token| ratio(token)).sum::<f64>();
    let (mut weights, mut total) = (vec![0.0; logits.len()], 1.0);
    weights[order[0]] = total;
    for &token in &order[1..top_k] {
        if total >= nucleus || ratio(token) < sampling.min_p.into() {
            break;
        }
        weights[token] = ratio(token);
        total += weights[token];
    }
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Returns the total variation distance between two distributions: 0 if they are equal, and 1 if they are disjoint.
pub(crate) fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / 2.0
}
