//! Tests the errors for wrong arguments, and which compiled kernels a context keeps.

use upsweep_kernels::internal::{compiled, compiler_waits};
use upsweep_scan::{Compactor, Context, Count, Error, Op, Path, Scan, Scanner, Slice, blocking};
use upsweep_testkit::{assert_same, portable, tuned};

use crate::reference::sum;

#[test]
fn every_kind_of_wrong_argument_returns_its_error() {
    let gpu = portable();
    let (a, b) = (gpu.buffer(&[0u32; 9000]), gpu.buffer(&[0u32; 9000]));
    let scanner = sum(gpu).scanner;
    let error = |scan: Scan<'_, u32>| scan.plan().unwrap_err();
    let (ten, other) = (|| scanner.exclusive(Slice::new(&a, 10)), Slice::new(&b, 10));

    assert_eq!(
        error(ten().count(Count::gpu(&b, 2))),
        Error::Misaligned { argument: "count", offset: 2 }
    );
    assert!(matches!(error(scanner.exclusive(Slice::new(&a, -1))), Error::TooLong { .. }));
    let endless = scanner.exclusive(Slice::new(&a, 1u64 << 32)).axis(1, 1u64 << 32, 1);
    assert!(matches!(error(endless.clone()), Error::TooLong { .. }));
    assert!(matches!(error(endless.count(5)), Error::TooLong { .. }));
    assert!(matches!(error(ten().count(other)), Error::InvalidArgument { argument: "count", .. }));
    assert!(matches!(error(ten().rows(3)), Error::InvalidArgument { .. }));
    assert_eq!(
        error(ten().output(Slice::new(&b, 9))),
        Error::TooShort { argument: "output", len: 9, needed: 10 }
    );
    assert_eq!(
        error(ten().output(Slice::at(&a, 36, 10))),
        Error::Overlap { first: "input", second: "output" }
    );
    assert_eq!(
        error(ten().count(Count::gpu(&a, 0))),
        Error::Overlap { first: "count", second: "input" }
    );
    assert!(matches!(
        error(ten().output(Slice::at(&a, 40, 10))),
        Error::TooClose { alignment: 256, .. }
    ));
    let all = || scanner.exclusive(Slice::new(&a, 9000));
    assert!(matches!(
        error(all().scratch(Slice::new(&a, 900))),
        Error::Overlap { second: "scratch", .. }
    ));
    assert!(matches!(error(ten().axis(1, 3, 3)), Error::InvalidArgument { argument: "axis", .. }));
    assert!(matches!(
        error(ten().axis(1, 5, 2).heads(other)),
        Error::InvalidArgument { argument: "axis", .. }
    ));
    assert!(matches!(
        error(ten().axis(1, 5, 2).total(other)),
        Error::InvalidArgument { argument: "total", .. }
    ));
    assert!(matches!(Compactor::<[u8; 3]>::new(&gpu.device), Err(Error::InvalidArgument { .. })));
}

#[test]
fn a_limit_that_is_too_low_is_named() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1024);
    let [flags, output] = [(); 2].map(|()| gpu.guarded(&[0u32; 300]));
    let (compactor, kept) = (Compactor::<u32>::new(&gpu.device).unwrap(), gpu.guarded(&[0u32]));
    let error = compactor.indices(flags.slice(), output.slice(), kept.slice()).plan().unwrap_err();
    assert!(error.to_string().contains("max_storage_buffer_binding_size"), "{error}");

    let gpu = portable().with_limits(|limits| limits.max_compute_workgroup_size_x = 128);
    let error = Scanner::<u32>::new(&gpu.device, Op::Sum).unwrap_err();
    assert!(matches!(error, Error::Limit { limit: "max_compute_workgroup_size_x", .. }));
}

#[test]
fn the_portable_path_can_be_forced() {
    assert_eq!(Context::new(&tuned().device).path(), Path::Tuned);
    assert_eq!(Context::portable(&tuned().device).path(), Path::Portable);
}

#[test]
fn host_slices_of_any_length() {
    for len in [0, 1, 50_000] {
        let mut data = vec![3u64; len];
        assert_eq!(blocking::exclusive_scan(&mut data, Op::Sum), Ok(3 * len as u64));
        assert_same(&data, &(0..len as u64).map(|n| 3 * n).collect::<Vec<_>>(), len);
    }
}

#[test]
fn a_plan_keeps_its_kernel_compiled_for_the_next() {
    let gpu = portable().reopened();
    let (device, data) = (gpu.device.clone(), gpu.buffer(&[1u32; 9]));
    drop(gpu);
    let plan =
        |len| Scanner::<u32>::new(&device, Op::Sum)?.exclusive(Slice::new(&data, len)).plan();
    let plans = [9, 5].map(plan);
    assert_eq!(compiler_waits(&Context::new(&device)), 1);
    assert_eq!(compiled(&Context::new(&device)).len(), 1);
    drop(plans);
    assert!(compiled(&Context::new(&device)).is_empty());
}

#[test]
fn operands_in_one_buffer_compile_only_the_kernel_that_they_take() {
    let gpu = portable().reopened();
    let (scanner, data) =
        (Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap(), gpu.buffer(&[1u32; 66]));
    let probes = compiled(&gpu.context).len();
    gpu.run(
        &scanner.inclusive(Slice::new(&data, 2)).output(Slice::at(&data, 256, 2)).plan().unwrap(),
    );
    assert_eq!(gpu.read::<u32>(&data)[64..], [1, 2]);
    assert_eq!(compiled(&gpu.context).len(), probes + 1);
}
