//! The drawn frequencies, and their chart.

use upsweep_examples::chart::save_bars;
use upsweep_examples::tokens::{distance, frequencies, probabilities, zipf_logits};
use upsweep_testkit::portable;
use upsweep_top_k::Sampling;

#[test]
fn the_draws_follow_the_exact_distribution_and_both_are_plotted() {
    let (logits, how) =
        (zipf_logits(100), Sampling { top_k: 12, top_p: 0.95, ..Default::default() });
    let (drawn, exact) =
        (frequencies(portable(), &logits, how, 20).unwrap(), probabilities(&logits, how));
    assert!(distance(&drawn, &exact) < 0.05);
    assert!(distance(&drawn, &probabilities(&logits, Sampling::default())) > 0.15);
    assert_eq!((drawn[6], drawn[20]), (0.0, 0.0));

    let file = tempfile::NamedTempFile::new().unwrap();
    save_bars(file.path(), ["x", "y"], &[("drawn", &drawn), ("exact", &exact)]).unwrap();
    let svg = std::fs::read_to_string(file.path()).unwrap();
    // A bar for each token, and the key.
    assert_eq!(["#0072B2", "#E69F00"].map(|colour| svg.matches(colour).count()), [101; 2]);
}
