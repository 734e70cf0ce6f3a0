//! Wrong shapes and operands give the right errors from `plan`.

use upsweep_scatter_nd::{Error, Reduction, Scatterer, Slice, Tensor, wgpu};
use upsweep_testkit::portable;

fn buffers() -> [wgpu::Buffer; 4] {
    [(); 4].map(|()| portable().buffer(&[0u32; 256]))
}

fn shape_error(data: &[usize], indices: &[usize], updates: &[usize]) -> Error {
    let buffers = buffers();
    let tensor = |which: usize, shape| Tensor::<u32>::new(Slice::new(&buffers[which], 256), shape);
    let scatterer = Scatterer::new(&portable().context).unwrap();
    scatterer.scatter(tensor(0, data), tensor(1, indices), tensor(2, updates)).plan().unwrap_err()
}

#[test]
fn shapes_that_break_the_rules() {
    assert_eq!(shape_error(&[], &[1, 0], &[1]), Error::RankZero { argument: "data" });
    assert_eq!(shape_error(&[4], &[], &[]), Error::RankZero { argument: "indices" });
    assert!(matches!(shape_error(&[4], &[1, 2], &[1]), Error::IndexDepth { max: 1, .. }));
    assert!(matches!(shape_error(&[1; 17], &[17], &[]), Error::IndexDepth { max: 16, .. }));
    assert!(matches!(shape_error(&[4], &[1], &[1]), Error::ShapeMismatch { .. }));
    assert_eq!(
        shape_error(&[4, 2, 3], &[5, 1], &[5, 3, 2]).to_string(),
        "`updates` has the shape [5, 3, 2], but with `data` [4, 2, 3] and `indices` [5, 1] it must \
         be indices.shape[:-1] + data.shape[1:] = [5, 2, 3]"
    );
}

#[test]
fn shapes_too_large_for_their_slices_or_for_any() {
    let too_short = |argument| Error::TooShort { argument, len: 256, needed: 300 };
    assert_eq!(shape_error(&[300], &[1], &[]), too_short("data"));
    assert_eq!(shape_error(&[2, 2], &[150, 2], &[150]), too_short("indices"));
    assert_eq!(shape_error(&[2, 3], &[100, 1], &[100, 3]), too_short("updates"));
    for huge in [&[usize::MAX, usize::MAX][..], &[1 << 16, 1 << 16], &[0, usize::MAX]] {
        assert!(matches!(shape_error(huge, &[2], &[]), Error::TooLong { argument: "data", .. }));
    }
}

#[test]
fn operands_that_cannot_be_used() {
    let [data, indices, updates, spare] = &buffers();
    let scatterer = Scatterer::<u32>::new(&portable().context).unwrap();
    let tensor = |buffer, shape| Tensor::<u32>::new(Slice::new(buffer, 4), shape);
    let scatter =
        || scatterer.scatter(tensor(data, &[4]), tensor(indices, &[4, 1]), tensor(updates, &[4]));
    let wrong = [
        (
            scatter().status(Slice::at(spare, 1020, 2)),
            Error::OutOfBounds { argument: "status", end: 1028, buffer_size: 1024 },
        ),
        (
            scatter().status(Slice::new(spare, 1)),
            Error::TooShort { argument: "status", len: 1, needed: 2 },
        ),
        (
            scatter().output(Slice::at(data, 4, 4)),
            Error::Overlap { first: "data", second: "output" },
        ),
        (
            scatter().output(Slice::new(updates, 4)),
            Error::Overlap { first: "output", second: "updates" },
        ),
        (
            scatter().output(Slice::at(updates, 16, 4)),
            Error::TooClose { first: "updates", second: "output", alignment: 256 },
        ),
    ];
    for (scatter, error) in wrong {
        assert_eq!(scatter.plan().unwrap_err(), error);
    }
}

#[test]
fn bool_has_no_mean() {
    let [data, indices, updates, _] = &buffers();
    let scatterer = Scatterer::<bool>::new(&portable().context).unwrap();
    let scatter = scatterer.scatter(
        Tensor::new(Slice::new(data, 4), &[4]),
        Tensor::<i64>::new(Slice::new(indices, 1), &[1]),
        Tensor::new(Slice::new(updates, 1), &[]),
    );
    let error = scatter.reduction(Reduction::Mean).plan().unwrap_err();
    assert!(matches!(error, Error::InvalidArgument { argument: "reduction", .. }));
}

#[test]
fn gathers_that_break_the_rules() {
    let buffers = buffers();
    let scatterer = Scatterer::new(&portable().context).unwrap();
    let error = |data: &[usize], indices: &[usize], batch_dims| {
        let [a, b, output, _] = buffers.each_ref().map(|buffer| Slice::new(buffer, 24));
        let gather =
            scatterer.gather(Tensor::<u32>::new(a, data), Tensor::<i32>::new(b, indices), output);
        gather.batch_dims(batch_dims).plan().unwrap_err()
    };
    for wrong in [error(&[2, 3], &[3, 1], 1), error(&[2, 3], &[2, 3], 2), error(&[2], &[1], !0)] {
        assert!(matches!(wrong, Error::InvalidArgument { argument: "batch_dims", .. }));
    }
    assert!(matches!(error(&[2, 3], &[2, 2], 1), Error::IndexDepth { max: 1, .. }));
    let too_short = Error::TooShort { argument: "output", len: 24, needed: 27 };
    assert_eq!(error(&[2, 3], &[9, 1], 0), too_short);
}
