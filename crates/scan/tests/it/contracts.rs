//! Sharing encoders and buffers, and wrong arguments.

use upsweep_kernels::internal::kernel_count;
use upsweep_scan::{
    Compactor, Context, Count, Error, Op, Path, Scan, Scanner, Slice, blocking, wgpu,
};
use upsweep_testkit::{assert_same, both_paths, portable, tuned};

use crate::reference::sum;

#[test]
fn plans_with_different_counts_share_an_encoder_a_pass_and_scratch() {
    for gpu in both_paths() {
        let (scanner, scratch) = (sum(gpu).scanner, gpu.garbage(4096));
        let counts = [3, 30_000];
        let data = counts.map(|_| gpu.guarded(&vec![1u32; 40_000]));
        let plan = |i: usize| {
            scanner
                .inclusive(data[i].slice())
                .count(Count::fixed(counts[i]))
                .scratch(scratch.slice())
                .plan()
        };
        let plans = [0, 1].map(|i| plan(i).unwrap());
        gpu.submit(|encoder| {
            plans.iter().for_each(|plan| plan.record(encoder));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            plans.iter().for_each(|plan| plan.record_in(&mut pass));
        });
        for (data, count) in data.iter().zip(counts) {
            let twice_scanned = (1..=40_000).map(|n| if n <= count { n * (n + 1) / 2 } else { 1 });
            assert_same(&data.read(), &twice_scanned.collect::<Vec<u32>>(), gpu);
        }
    }
}

#[test]
fn every_operand_can_lie_in_one_buffer_with_the_count_and_total_beside_the_data() {
    for gpu in both_paths() {
        let (len, count, output) = (20_000, 19_000, 20_480);
        let mut words = vec![1u32; output + len + 1];
        words[0] = count as u32;
        let arena = gpu.buffer(&words);
        let at = |word: usize, len: usize| Slice::at(&arena, 4 * word as u64, len);
        let scanner = sum(gpu).scanner;
        let scan = scanner.exclusive(at(1, len)).output(at(output, len)).total(at(output + len, 1));
        gpu.run(&scan.count(Count::gpu(&arena, 0)).plan().unwrap());
        (0..count).for_each(|index| words[output + index] = index as u32);
        words[output + len] = count as u32;
        assert_same(&gpu.read::<u32>(&arena), &words, gpu);
    }
}

#[test]
fn every_kind_of_wrong_argument_returns_its_error() {
    let gpu = portable();
    let (a, b) = (gpu.buffer(&[0u32; 9000]), gpu.buffer(&[0u32; 9000]));
    let buffer = |usage| {
        gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 64,
            usage,
            mapped_at_creation: false,
        })
    };
    let (vertices, destroyed) =
        (buffer(wgpu::BufferUsages::VERTEX), buffer(wgpu::BufferUsages::STORAGE));
    destroyed.destroy();
    let scanner = sum(gpu).scanner;
    let error = |scan: Scan<'_, u32>| scan.plan().unwrap_err();
    let (ten, other) = (|| scanner.exclusive(Slice::new(&a, 10)), Slice::new(&b, 10));

    assert_eq!(
        error(ten().output(Slice::new(&vertices, 10))),
        Error::MissingUsage { argument: "output" }
    );
    assert_eq!(
        error(ten().count(Count::gpu(&b, 2))),
        Error::Misaligned { argument: "count", offset: 2 }
    );
    let out_of_bounds = |argument, end| Error::OutOfBounds { argument, end, buffer_size: 36_000 };
    assert_eq!(error(ten().total(Slice::at(&b, 36_000, 1))), out_of_bounds("total", 36_004));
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
        error(all().scratch(Slice::new(&b, 8))),
        Error::TooShort { argument: "scratch", .. }
    ));
    assert!(matches!(
        error(all().scratch(Slice::new(&a, 900))),
        Error::Overlap { second: "scratch", .. }
    ));
    assert!(matches!(error(ten().axis(1, 3, 3)), Error::InvalidArgument { argument: "axis", .. }));
    assert!(matches!(
        error(ten().axis(1, 5, 2).heads(other)),
        Error::InvalidArgument { argument: "heads", .. }
    ));
    assert!(matches!(
        error(ten().axis(1, 5, 2).total(other)),
        Error::InvalidArgument { argument: "total", .. }
    ));
    assert!(matches!(error(ten().output(Slice::new(&destroyed, 10))), Error::Device { .. }));
    assert!(matches!(Compactor::<u8>::new(&gpu.device), Err(Error::InvalidArgument { .. })));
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
fn kernels_are_compiled_once_while_a_plan_lives() {
    let gpu = portable().with_limits(|_| {});
    let (device, data) = (gpu.device.clone(), gpu.buffer(&[1u32; 9]));
    drop(gpu);
    let scanner = Scanner::<u32>::new(&device, Op::Sum).unwrap();
    let _plan = scanner.exclusive(Slice::new(&data, 9)).plan().unwrap();
    drop(scanner);
    assert_eq!(kernel_count(&Context::new(&device)), 1);
}
