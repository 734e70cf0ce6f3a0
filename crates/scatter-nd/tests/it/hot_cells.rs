//! Scatters in which very many updates contend for a few cells.

use upsweep_scatter_nd::Reduction;
use upsweep_scatter_nd::internal::ScatterTuning;
use upsweep_testkit::{both_paths, portable, tuned};

use crate::harness::{Case, whole};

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
fn neighbours_in_one_word_contend() {
    Case::<u8>::random(&[7], 1, 70_000).by(Reduction::Add).check_on(portable());
    Case::<i16>::random(&[3, 3], 1, 30_000).by(Reduction::Add).check_on(tuned());
}

#[test]
fn a_sum_into_few_cells_takes_longer_tiles() {
    let gpu = portable().with_tuning(|tuning: &mut ScatterTuning| {
        (tuning.exchanges_per_word, tuning.exchange_steps) = (16, 4);
    });
    for cells in [2048, 2049] {
        Case::<u8>::random(&[cells], 1, 200_001).by(Reduction::Add).check_on(&gpu);
    }
}

#[test]
fn unordered_duplicates_of_bytes_leave_one_of_their_values() {
    // Every update of a cell has the cell's number in its low bits, and no cell starts with such a value.
    let mut case = Case::<u8>::random(&[7], 1, 100_000);
    case.data = vec![7; 7];
    let updates = case.updates.iter_mut().zip(&case.indices);
    updates.for_each(|(update, index)| *update = *update << 4 | index.rem_euclid(7) as u8);
    assert!(case.run(portable()).0.into_iter().map(|value| value % 16).eq(0..7));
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
fn many_wide_rows_are_added_by_sorting_where_there_are_no_float_atomics() {
    let gpu = portable().with_tuning(|tuning: &mut ScatterTuning| tuning.sorts_from = 0);
    for reduction in [Reduction::Add, Reduction::Mean] {
        Case::of_values(&[3, 70], 1, 5000, whole).by(reduction).check_on(&gpu);
    }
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
