//! Scatters of narrow rows into data that is large enough for `bin.wgsl` to run.

use upsweep_scatter_nd::Reduction;
use upsweep_testkit::{portable, tuned};

use crate::harness::{Case, whole};

#[test]
fn random_rows_with_bad_tuples_and_a_count() {
    let mut case = Case::of_values(&[(1 << 23) + 3, 2], 1, 300_001, whole).by(Reduction::Add);
    case.indices.iter_mut().step_by(97).for_each(|index| *index = 1 << 30);
    case.indices.iter_mut().step_by(13).for_each(|index| *index = -1);
    (case.options.count, case.options.count_on_gpu) = (Some(290_000), true);
    case.check_on(tuned());
}

#[test]
fn rows_that_are_spread_out_and_rows_that_lie_close_together() {
    let mut case = Case::of_values(&[1 << 22, 4], 1, 1 << 17, |rng| rng.u32(..)).distinct();
    case.check_on(portable());
    case.indices.sort_unstable();
    case.check_on(portable());
}
