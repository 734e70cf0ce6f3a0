//! GatherND, compared with a serial loop.

use proptest::prelude::*;
use upsweep_scatter_nd::{Bf16, F16, Scatterer, Status, Tensor};
use upsweep_testkit::{Gpu, Rng, assert_same, both_paths, proptest_config, run_on_garbage};

use crate::harness::{bits, random_tuples};
use crate::reference::{self, Number};

/// Checks a gather with and without clamping. One of its tuples is bad, and the last lies past a count on the GPU.
pub(crate) fn check_gather<T: Number>(
    gpu: &Gpu,
    shape: &[usize],
    indices_shape: &[usize],
    batch_dims: usize,
) {
    let product = |axes: &[usize]| axes.iter().product::<usize>();
    let (&depth, tuple_axes) = indices_shape.split_last().unwrap();
    let (bounds, slice) = shape[batch_dims..].split_at(depth);
    let (tuples, width) = (product(tuple_axes), product(slice));
    let mut rng = Rng::with_seed(tuples as u64);
    let mut indices = random_tuples(&mut rng, tuples, bounds);
    indices.get_mut(tuples / 2 * depth).into_iter().for_each(|index| *index = 1 << 40);
    let mut values = |len| (0..len).map(|_| T::any(&mut rng)).collect::<Vec<_>>();
    let (data, before) = (values(product(shape)), values(tuples * width));
    let live = tuples.saturating_sub(1);

    for clamps in [false, true] {
        let (on_gpu, picks) = (gpu.guarded(&data), gpu.guarded(&indices));
        let (output, status) = (gpu.guarded(&before), gpu.guarded(&[7u32; 2]));
        let count = gpu.guarded(&[live as u32]);
        let scatterer = Scatterer::<T>::new(&gpu.context).unwrap();
        let gather = scatterer
            .gather(
                Tensor::new(on_gpu.slice(), shape),
                Tensor::<i64>::new(picks.slice(), indices_shape),
                output.slice(),
            )
            .batch_dims(batch_dims)
            .status(status.slice())
            .count(count.count());
        let gather = if clamps { gather.clamp() } else { gather };
        run_on_garbage!(gpu, gather).unwrap();

        let (rows, expected_status) = reference::rows(&indices, live, bounds, clamps);
        let mut expected = bits(&before);
        for (tuple, row) in rows.into_iter().enumerate() {
            let batch = tuple / product(&tuple_axes[batch_dims..]);
            for column in 0..width {
                let element =
                    |row: usize| data[(batch * product(bounds) + row) * width + column].bits();
                expected[tuple * width + column] = row.map_or(0, element);
            }
        }
        let what = format!("{shape:?} by {indices_shape:?}, {batch_dims} batch axes, {gpu}");
        assert_same(&bits(&output.read()), &expected, &what);
        assert_eq!(bytemuck::cast_slice::<_, Status>(&status.read()), [expected_status], "{what}");
    }
}

#[test]
fn every_element_size() {
    for gpu in both_paths() {
        for width in [0, 1, 3, 4, 301] {
            check_gather::<u8>(gpu, &[50, width], &[99, 1], 0);
            check_gather::<F16>(gpu, &[50, width], &[99, 1], 0);
            check_gather::<Bf16>(gpu, &[50, width], &[99, 1], 0);
            check_gather::<f32>(gpu, &[50, width], &[99, 1], 0);
            check_gather::<i64>(gpu, &[50, width], &[99, 1], 0);
        }
    }
}

proptest! {
    #![proptest_config(proptest_config!(60))]

    #[test]
    fn any_gather_matches_the_serial_loop(
        batches in proptest::collection::vec(0..4usize, 0..3),
        axes in proptest::collection::vec(1..5usize, 1..5),
        tuple_axes in proptest::collection::vec(1..6usize, 0..3),
        depth in 0..5usize,
        path in 0..2usize,
    ) {
        let indices = [&batches[..], &tuple_axes, &[depth % (axes.len() + 1)]].concat();
        let shape = [&batches[..], &axes].concat();
        check_gather::<i16>(both_paths()[path], &shape, &indices, batches.len());
    }
}
