//! Checks the frequencies of the drawn tokens against the exact distribution, and checks their chart.

use upsweep::Sampling;

use crate::common::chart::save_bars;
use crate::common::test_devices::portable;
use crate::cpu::{distance, probabilities};
use crate::{Draws, decode, zipf_logits};

#[test]
fn the_draws_follow_the_exact_distribution_and_both_are_plotted() {
    let (logits, sampling) =
        (zipf_logits(100), Sampling { top_k: 12, top_p: 0.95, ..Default::default() });
    let Draws { shares: drawn, log_probability } =
        decode(portable(), &logits, sampling, 20).unwrap();
    let (exact, unfiltered) =
        (probabilities(&logits, sampling), probabilities(&logits, Sampling::default()));
    assert!(distance(&drawn, &exact) < 0.05);
    assert!(distance(&drawn, &unfiltered) > 0.15);
    let terms =
        drawn.iter().zip(unfiltered).filter(|it| *it.0 > 0.0).map(|(share, p)| share * p.ln());
    assert!((log_probability - terms.sum::<f64>()).abs() < 1e-4);
    // Token 6 is masked. Token 20 is masked too, and lies outside the top 12.
    assert_eq!((drawn[6], drawn[20]), (0.0, 0.0));

    let file = tempfile::NamedTempFile::new().unwrap();
    save_bars(file.path(), ["x", "y"], &[("drawn", &drawn), ("exact", &exact)]).unwrap();
    let svg = std::fs::read_to_string(file.path()).unwrap();
    // Each series has a bar for each of the 100 tokens, and a swatch in the legend.
    assert_eq!(["#0072B2", "#E69F00"].map(|colour| svg.matches(colour).count()), [101; 2]);
}
