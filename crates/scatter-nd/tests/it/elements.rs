//! ScatterElements and GatherElements, and scatters with `from_identity`.

use std::any::type_name;

use upsweep_scatter_nd::{
    Bf16, Error, F16, GatherOptions, Reduction, ScatterOptions, Scatterer, Status, Tensor, blocking,
};
use upsweep_testkit::{Gpu, Rng, assert_same, both_paths, portable, run_on_garbage};

use crate::harness::{Case, REDUCTIONS, bits};
use crate::reference::{self, Number};

/// Returns the element of the data that each index picks, or `None` if it is out of range. `data` is the data's
/// shape, and `shape` that of the indices.
fn picked(data: &[usize], shape: &[usize], axis: usize, indices: &[i64]) -> Vec<Option<usize>> {
    let pick = |(at, &index): (usize, &i64)| {
        let bound = data[axis] as i64;
        let along = (-bound..bound).contains(&index).then(|| index.rem_euclid(bound) as usize)?;
        let coordinate = |d: usize| at / shape[d + 1..].iter().product::<usize>() % shape[d];
        Some(
            (0..data.len())
                .fold(0, |sum, d| sum * data[d] + if d == axis { along } else { coordinate(d) }),
        )
    };
    indices.iter().enumerate().map(pick).collect()
}

/// Scatters along `axis` and then gathers with the same indices, some of which are out of range or past the count.
fn check<T: Number>(
    gpu: &Gpu,
    data_shape: &[usize],
    shape: &[usize],
    axis: isize,
    reduction: Reduction,
) {
    let (rng, rank) = (&mut Rng::with_seed(3), shape.len() as isize);
    let [data, updates] =
        [data_shape, shape].map(|it| Vec::from_iter((0..it.iter().product()).map(|_| T::any(rng))));
    let bound = data_shape[axis.rem_euclid(rank) as usize] as i64;
    let indices: Vec<i64> = updates.iter().map(|_| rng.i64(-bound..=bound)).collect();
    let live = updates.len() - updates.len() / 7;
    let cells = picked(data_shape, shape, axis.rem_euclid(rank) as usize, &indices[..live]);
    let (on_gpu, moved, picks) = (gpu.guarded(&data), gpu.guarded(&updates), gpu.guarded(&indices));
    let (status, count) = (gpu.guarded(&[7u32; 2]), gpu.guarded(&[live as u32]));
    let scatterer = Scatterer::<T>::new(&gpu.context).unwrap();
    let tensors =
        || (Tensor::new(on_gpu.slice(), data_shape), Tensor::<i64>::new(picks.slice(), shape));
    let what = format!("{gpu}, {data_shape:?} by {shape:?} along {axis}, {reduction:?}");

    let scatter = scatterer.scatter(tensors().0, tensors().1, Tensor::new(moved.slice(), shape));
    let scatter = scatter.elements(axis).reduction(reduction).ordered();
    run_on_garbage!(gpu, scatter.status(status.slice()).count(count.count())).unwrap();
    let scattered = reference::scatter(&data, &cells, &updates, 1, reduction, true);
    assert_same(&bits(&on_gpu.read()), &bits(&scattered), &what);
    let first_bad_tuple = cells.iter().position(Option::is_none).map_or(u32::MAX, |at| at as u32);
    let bad_tuples = cells.iter().filter(|cell| cell.is_none()).count() as u32;
    assert_eq!(
        bytemuck::cast_slice::<_, Status>(&status.read()),
        [Status { bad_tuples, first_bad_tuple }]
    );

    // Without a status or an order, the kernels read the indices themselves. The cases with these
    // reductions have results that do not depend on the order.
    if reduction == Reduction::Max || (reduction == Reduction::Add && type_name::<T>() != "f32") {
        on_gpu.write(&data);
        let scatter =
            scatterer.scatter(tensors().0, tensors().1, Tensor::new(moved.slice(), shape));
        let scatter = scatter.elements(axis).reduction(reduction);
        run_on_garbage!(gpu, scatter.count(count.count())).unwrap();
        assert_same(&bits(&on_gpu.read()), &bits(&scattered), &what);
    }

    let gather = scatterer.gather(tensors().0, tensors().1, moved.slice());
    run_on_garbage!(gpu, gather.elements(axis).count(count.count())).unwrap();
    let gathered = cells.iter().map(|cell| cell.map_or(0, |cell| scattered[cell].bits()));
    assert_same(
        &bits(&moved.read()),
        &Vec::from_iter(gathered.chain(bits(&updates[live..]))),
        &what,
    );
}

#[test]
fn every_axis_with_indices_of_a_smaller_shape() {
    for gpu in both_paths() {
        check::<f32>(gpu, &[9], &[2500], 0, Reduction::Add);
        check::<f32>(gpu, &[4, 5, 6], &[9, 5, 3], 0, Reduction::Mean);
        check::<u8>(gpu, &[4, 5, 7], &[3, 11, 7], -2, Reduction::Max);
        check::<i64>(gpu, &[2, 3, 1, 6], &[2, 1, 1, 9], -1, Reduction::None);
        check::<F16>(gpu, &[3, 5], &[3, 1], 1, Reduction::Mul);
        check::<Bf16>(gpu, &[3, 6], &[3, 1], 1, Reduction::Add);
        // The axes of these indices can be listed as two, as three and only as four.
        check::<u32>(gpu, &[3, 4, 5, 100], &[3, 4, 5, 99], 3, Reduction::Add);
        check::<u32>(gpu, &[3, 4, 500, 2, 3], &[2, 4, 77, 2, 3], 2, Reduction::Add);
        check::<u32>(gpu, &[3, 4, 5, 6], &[2, 3, 7, 5], 2, Reduction::Add);
        // These axes are just short enough for the updates to go straight to memory, and just too long.
        check::<u32>(gpu, &[2, 1500], &[2, 4096], 1, Reduction::Add);
        check::<u32>(gpu, &[2, 1500], &[2, 4097], 1, Reduction::Add);
        check::<u8>(gpu, &[50, 52], &[50, 99], 1, Reduction::Max);
        check::<u32>(gpu, &[3, 0], &[3, 2], 1, Reduction::Add);
        check::<u32>(gpu, &[3, 2], &[0, 2], 1, Reduction::Add);
    }
}

#[test]
fn indices_in_several_chunks_keep_their_places() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 4096);
    check::<i32>(&gpu, &[30, 50], &[29, 70], 1, Reduction::Add);
}

#[test]
fn a_gather_without_a_status_clamps_too() {
    let gpu = portable();
    let (data, output) = (gpu.guarded(&[1u32, 2, 3, 4, 5, 6]), gpu.guarded(&[9u32; 6]));
    let indices = gpu.guarded(&[3i32, -4, -1, i32::MIN, i32::MAX, 1]);
    let scatterer = Scatterer::<u32>::new(&gpu.context).unwrap();
    let indices = Tensor::<i32>::new(indices.slice(), &[2, 3]);
    let gather = scatterer.gather(Tensor::new(data.slice(), &[2, 3]), indices, output.slice());
    run_on_garbage!(gpu, gather.elements(1).clamp()).unwrap();
    assert_eq!(output.read(), [3, 1, 3, 4, 6, 5]);
}

#[test]
fn wrong_shapes_and_indices_are_named() {
    let gather = |shape: &[usize], options| {
        blocking::gather((&[1, 2, 3, 4], &[2, 2]), (&[0, 1, 2], shape), options).unwrap_err()
    };
    let along = |axis| GatherOptions::new().elements(axis);
    let errors = [
        (gather(&[1, 3], along(2)), "`elements`: `data` [2, 2] has no axis 2: keep it in -2..2"),
        (gather(&[1, 3], along(isize::MIN)), "has no axis"),
        (gather(&[3], along(0)), "it must have 2 axes"),
        (gather(&[1, 3], along(0)), "no larger than the data in any but axis 0"),
        (gather(&[1, 3], along(1).batch_dims(1)), "`batch_dims`"),
    ];
    errors.iter().for_each(|(error, cause)| assert!(error.to_string().contains(cause), "{error}"));
    assert_eq!(
        gather(&[1, 3], along(-1)),
        Error::IndexOutOfRange { tuple: 2, axis: 1, value: 2, bound: 2 }
    );
    let options = ScatterOptions::default().elements(0);
    let error = blocking::scatter((&mut [0], &[1]), (&[0, 0], &[2]), (&[1], &[1]), options);
    assert!(matches!(error, Err(Error::ShapeMismatch { argument: "updates", .. })));
}

fn check_from_identity<T: Number>(path: usize, reductions: &[Reduction]) {
    let gpu = both_paths()[path];
    for (&reduction, width) in reductions.iter().zip([3, 1, 37].into_iter().cycle()) {
        let case = Case::<T>::random(&[61, width], 1, 70).by(reduction).ordered();
        case.with(|options| (options.from_identity, options.count) = (true, Some(60)))
            .check_on(gpu);
    }
}

#[test]
fn only_the_cells_with_an_update_start_from_the_identity() {
    check_from_identity::<i8>(0, &REDUCTIONS);
    check_from_identity::<bool>(0, &REDUCTIONS[..5]);
    check_from_identity::<f32>(0, &REDUCTIONS);
    check_from_identity::<F16>(1, &REDUCTIONS[1..4]);
    check_from_identity::<Bf16>(1, &REDUCTIONS[1..3]);
    check_from_identity::<i64>(1, &REDUCTIONS[3..]);
}
