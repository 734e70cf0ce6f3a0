//! Checks the query against the CPU, with more groups than the limit and with fewer.

use crate::common::test_devices::both_paths;
use crate::{answer, cpu, tables};

#[test]
fn the_result_agrees_with_the_cpu() {
    for (gpu, (len, limit)) in both_paths().into_iter().zip([(5000, 10), (40, 100)]) {
        let (orders, customers) = tables::generate(len);
        let (rows, expected) = (
            answer(gpu, &orders, &customers, limit).unwrap(),
            cpu::answer(&orders, &customers, limit),
        );
        assert!(rows.len() >= 10 && cpu::agree(&rows, &expected), "{rows:?} for {expected:?}");
    }
}
