//! Devices with such low limits that the work must be split into many dispatches, chunks and windows.

use upsweep_scatter_nd::Reduction;
use upsweep_testkit::{Gpu, both_paths, portable};

use crate::gather::check_gather;
use crate::harness::{Case, rough, whole};

fn check_every_method(gpu: &Gpu, shape: &[usize], tuples: usize) {
    let mut case = Case::of_values(shape, 1, tuples, whole).with(|options| {
        (options.count, options.count_on_gpu) = (Some((tuples - tuples / 3) as u32), true);
    });
    case.indices[tuples / 2] = i64::MAX;
    case.clone().by(Reduction::Mean).with(|options| options.copies = true).check_on(gpu);
    case.ordered().check_on(gpu);
    Case::of_values(shape, 1, tuples, rough).by(Reduction::Add).ordered().check_on(gpu);
    check_gather::<u32>(gpu, shape, &[tuples, 1], 0);
}

#[test]
fn two_workgroups_a_dispatch() {
    for gpu in both_paths() {
        let gpu = gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2);
        check_every_method(&gpu, &[900, 5], 5000);
        Case::<u32>::random(&[300, 70], 1, 200).distinct().check_on(&gpu);
    }
}

#[test]
fn tensors_and_slices_larger_than_a_binding() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 64 << 10);
    for (shape, tuples) in [([40_000, 1], 20_000), ([9000, 5], 9000), ([3, 40_001], 5)] {
        check_every_method(&gpu, &shape, tuples);
    }
    for (shape, tuples) in [([50_001, 3], 50_000), ([2, 70_001], 3)] {
        Case::<u8>::random(&shape, 1, tuples).by(Reduction::Mean).check_on(&gpu);
        Case::<i64>::random(&shape, 1, tuples).by(Reduction::Add).check_on(&gpu);
        check_gather::<u8>(&gpu, &shape, &[tuples, 1], 0);
    }
    check_gather::<u32>(&gpu, &[7, 5000], &[7, 3001, 1], 1);
}
