//! Checks the median and the means against the CPU, from the shortest row to the longest.

use crate::common::test_devices::both_paths;
use crate::{LONGEST_ROW, cpu_agrees, noisy_readings, summarise};

#[test]
fn rows_of_any_length_agree_with_the_cpu() {
    for gpu in both_paths() {
        assert_eq!(summarise(gpu, &[9.0, 1.0, 2.0, 4.0], 4).unwrap(), [[3.0, 4.0, 4.0]]);
        for length in [1, 333, LONGEST_ROW] {
            let readings = noisy_readings(5 * length);
            assert!(
                cpu_agrees(&readings, length, &summarise(gpu, &readings, length).unwrap()),
                "rows of {length} on the {} path",
                gpu.context().path()
            );
        }
    }
}
