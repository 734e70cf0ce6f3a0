//! Scatters of many ranks, tuple lengths and sizes, especially sizes near the edge of a tile.

use proptest::prelude::*;
use upsweep_scatter_nd::Reduction;
use upsweep_testkit::{around, both_paths, proptest_config};

use crate::harness::{Case, Options, REDUCTIONS, rough, whole};

#[test]
fn tuple_counts_around_every_tile() {
    for tuples in around(&[256, 1024, 2048, 4096]) {
        Case::of_values(&[3000], 1, tuples, whole).by(Reduction::Add).check();
        Case::of_values(&[300], 1, tuples, rough).by(Reduction::Add).ordered().check();
        Case::<u32>::random(&[300], 1, tuples).ordered().check();
    }
}

#[test]
fn widths_around_every_strip() {
    for width in around(&[32, 64, 128, 256, 512]) {
        Case::of_values(&[9, width], 1, 70, whole).by(Reduction::Add).check();
        Case::of_values(&[9, width], 1, 70, rough).by(Reduction::Add).ordered().check();
        Case::<u32>::random(&[90, width], 1, 70).distinct().check();
    }
}

#[test]
fn a_slice_seventy_thousand_wide() {
    let case = Case::of_values(&[3, 70_000], 1, 3, whole);
    case.clone().distinct().check();
    case.clone().by(Reduction::Add).check();
    case.by(Reduction::Add).ordered().check();
}

#[test]
fn the_deepest_tuples_in_data_of_a_higher_rank() {
    let shape = [2, 1, 3, 1, 2, 2, 1, 1, 2, 1, 3, 1, 1, 2, 1, 3, 2, 1, 2];
    Case::<u32>::random(&shape, 16, 500).by(Reduction::Add).check();
}

#[test]
fn empty_tensors() {
    let empty = [(&[4, 0, 4][..], 1, 2), (&[0, 4], 1, 0), (&[4, 0], 0, 1), (&[4], 0, 0)];
    for (shape, depth, tuples) in empty {
        for reduction in [Reduction::None, Reduction::Mean] {
            let case = Case::<f32>::random(shape, depth, tuples).by(reduction);
            case.clone().with(|options| options.copies = true).check();
            case.ordered().check();
        }
    }
}

prop_compose! {
    fn options()(
        reduction in proptest::sample::select(&REDUCTIONS),
        [clamps, copies, count_on_gpu] in any::<[bool; 3]>(),
        count in proptest::option::of(0..60u32),
    ) -> Options {
        Options { reduction, ordered: true, clamps, copies, count, count_on_gpu, ..Options::default() }
    }
}

proptest! {
    #![proptest_config(proptest_config!(200))]

    #[test]
    fn any_scatter_matches_the_serial_loop(
        shape in proptest::collection::vec(1..4usize, 1..=8),
        depth in 0..=8usize,
        tuples in 0..50usize,
        overrides in proptest::collection::vec((0..100usize, -5..5i64), 0..4),
        options in options(),
        path in 0..2usize,
    ) {
        let mut case = Case::<f32>::random(&shape, depth % (shape.len() + 1), tuples);
        for (at, value) in overrides {
            case.indices.get_mut(at).into_iter().for_each(|index| *index = value);
        }
        case.options = options;
        case.check_on(both_paths()[path]);
    }
}
