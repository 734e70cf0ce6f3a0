//! The calls on host slices.

use upsweep_scatter_nd::{Error, GatherOptions, Reduction, ScatterOptions, Scatterer, blocking};
use upsweep_testkit::portable;

#[test]
fn a_bad_index_is_named_and_changes_nothing() {
    let mut data = [1u32, 2, 3, 4, 5, 6];
    let indices = [0i64, 0, 1, -4, 2, 0];
    let mut scatter = |options| {
        let result = blocking::scatter(
            (&mut data, &[2, 3]),
            (&indices, &[3, 2]),
            (&[7, 8, 9], &[3]),
            options,
        );
        (result, data)
    };
    let error = Error::IndexOutOfRange { tuple: 1, axis: 1, value: -4, bound: 3 };
    assert_eq!(scatter(ScatterOptions::default()), (Err(error), [1, 2, 3, 4, 5, 6]));
    assert_eq!(scatter(ScatterOptions::default().clamp().ordered()), (Ok(()), [7, 2, 3, 9, 5, 6]));
}

#[test]
fn a_gather_names_the_axis_of_the_data() {
    let gather = |options| blocking::gather((&[1, 2, 3, 4], &[2, 2]), (&[0, 2], &[2, 1]), options);
    let options = GatherOptions::new().batch_dims(1);
    assert_eq!(
        gather(options),
        Err(Error::IndexOutOfRange { tuple: 1, axis: 1, value: 2, bound: 2 })
    );
    assert_eq!(gather(options.clamp()), Ok((vec![1, 4], vec![2])));
}

#[test]
fn an_empty_axis_cannot_be_clamped_to() {
    let options = GatherOptions::new().clamp();
    let result = blocking::gather::<u32, i32>((&[], &[0, 2]), (&[0], &[1]), options);
    assert_eq!(result, Err(Error::IndexOutOfRange { tuple: 0, axis: 0, value: 0, bound: 0 }));
}

#[test]
fn a_length_must_match_its_shape() {
    let result =
        blocking::scatter((&mut [0u32; 5], &[4]), (&[0], &[1]), (&[1], &[]), Reduction::Add);
    assert!(matches!(result, Err(Error::InvalidArgument { argument: "data", .. })));
}

#[test]
fn bools_and_empty_slices_on_the_callers_device() {
    let (gpu, mut data) = (portable(), [false, true, false]);
    let scatterer = Scatterer::<bool>::new(&gpu.device).unwrap();
    for (indices, updates) in [(&[-1, 1][..], &[true, false][..]), (&[], &[])] {
        pollster::block_on(scatterer.scatter_slice(
            &gpu.queue,
            (&mut data, &[3]),
            (indices, &[indices.len(), 1]),
            (updates, &[updates.len()]),
            Reduction::Add,
        ))
        .unwrap();
        assert_eq!(data, [false, true, true]);
    }
}
