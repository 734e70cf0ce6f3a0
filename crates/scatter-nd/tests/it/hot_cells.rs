//! Many updates of few cells.

use upsweep_scatter_nd::Reduction;
use upsweep_testkit::{both_paths, portable, tuned};

use crate::harness::{Case, rough, whole};

#[test]
fn seventy_thousand_updates_of_one_cell() {
    Case::of_values(&[1], 1, 70_000, whole).by(Reduction::Add).check();
    for reduction in [Reduction::Add, Reduction::Mul, Reduction::Max, Reduction::Mean] {
        let odd = Case::of_values(&[1], 1, 70_000, |rng| rng.u32(..) | 1);
        odd.by(reduction).check_on(portable());
    }
}

#[test]
fn the_longest_tiles() {
    for tuples in [(1 << 20) - 1, (1 << 20) + 1] {
        Case::of_values(&[1000], 1, tuples, whole).by(Reduction::Add).check();
    }
}

#[test]
fn a_million_ordered_updates_of_one_cell() {
    let case = Case::of_values(&[1], 1, 1_000_000, rough).ordered();
    case.clone().by(Reduction::Add).check();
    case.check_on(tuned());
}

#[test]
fn long_runs_start_and_end_anywhere() {
    let mut case = Case::<i64>::random(&[6], 1, 900_001).by(Reduction::Add);
    let runs = [119_999, 2, 240_000, 119_999, 420_000, 1];
    case.indices = runs.iter().zip(0..).flat_map(|(&len, row)| vec![row; len]).collect();
    case.indices.reverse();
    case.check_on(portable());

    let mut unfolded = Case::of_values(&[6], 1, 900_001, |rng| f64::from(rough(rng)) / 3.0);
    unfolded.indices = case.indices;
    unfolded.by(Reduction::Add).ordered().check_on(portable());
}

#[test]
fn runs_around_the_length_of_a_folded_block() {
    let runs = [512, 511, 1, 513, 1023, 1024, 3000];
    let indices: Vec<_> = runs.iter().zip(0..).flat_map(|(&len, row)| vec![row; len]).collect();
    for (reduction, width) in [(Reduction::Add, 3), (Reduction::Mul, 1), (Reduction::Min, 70)] {
        let mut case = Case::of_values(&[7, width], 1, indices.len(), |rng| rng.i64(..) | 1);
        case.indices.clone_from(&indices);
        case.by(reduction).check_on(portable());
    }
}

#[test]
fn a_long_run_of_wide_rows() {
    Case::of_values(&[1, 33], 1, 130_000, rough).by(Reduction::Add).ordered().check_on(tuned());
}

#[test]
fn neighbours_in_one_word_contend() {
    Case::<u8>::random(&[7], 1, 70_000).by(Reduction::Add).check_on(portable());
    Case::<i16>::random(&[3, 3], 1, 30_000).by(Reduction::Add).check_on(tuned());
}

#[test]
fn hot_cells_among_more_cold_ones_than_a_workgroup_can_hold() {
    let mut case = Case::of_values(&[1 << 16], 1, 100_000, whole).by(Reduction::Add);
    case.indices.iter_mut().step_by(3).for_each(|index| *index = *index % 8 * 4096);
    case.check();
}

#[test]
fn hot_rows() {
    Case::of_values(&[3, 70], 1, 5000, whole).by(Reduction::Add).check();
}

#[test]
fn unordered_duplicates_leave_one_of_their_values() {
    for (gpu, width) in both_paths().into_iter().zip([1, 40]) {
        let mut case = Case::<u32>::random(&[5, width], 1, 20_000);
        case.updates = (0..case.updates.len() as u32).collect();
        for (cell, source) in case.run(gpu).0.into_iter().enumerate() {
            let (tuple, column) = (source as usize / width, source as usize % width);
            assert_eq!(case.indices[tuple].rem_euclid(5) as usize * width + column, cell);
        }
    }
}
