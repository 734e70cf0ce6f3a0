//! The kernel made of collectives.

use upsweep_examples::medians::{LONGEST_ROW, agrees, noisy_readings, summarise};
use upsweep_testkit::both_paths;

#[test]
fn rows_of_any_length_agree_with_the_cpu() {
    for gpu in both_paths() {
        assert_eq!(summarise(gpu, &[9.0, 1.0, 2.0, 4.0], 4).unwrap(), [[4.0, 4.0]]);
        for length in [1, 333, LONGEST_ROW] {
            let readings = noisy_readings(5 * length);
            assert!(
                agrees(&readings, length, &summarise(gpu, &readings, length).unwrap()),
                "{gpu}"
            );
        }
    }
}
