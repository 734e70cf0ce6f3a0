//! When a tuned kernel does not compile, the plan must fall back to the portable path.

use std::sync::Mutex;

use anyhow::Result;
use upsweep_kernels::internal::{shape, strict};
use upsweep_radix_sort::Sorter;
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_scan::internal::ScanTuning;
use upsweep_scan::{Compactor, Context, Error, Path, Slice};
use upsweep_testkit::{Gpu, random_words};

/// A logger that keeps every message.
struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// Opens a device on which the tuned scan and sort cannot compile, because they ask for more threads than it allows.
fn with_oversized_workgroups() -> Gpu {
    let shape = shape(2048, 3);
    Gpu::open(Path::Tuned, |_| {})
        .with(|tested| Context::new(tested.device()))
        .with_tuning(|it: &mut ScanTuning| it.scan = shape)
        .with_tuning(|it: &mut SortTuning| {
            [it.sort, it.sort_wide, it.sort_narrow, it.numeric_pairs] = [shape; 4]
        })
        .with_tuning(|it: &mut BucketTuning| it.top_digit_sort = shape)
}

#[test]
fn the_plan_takes_the_portable_path_and_says_so() -> Result<()> {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).expect("the only logger");
    log::set_max_level(log::LevelFilter::Warn);

    let gpu = with_oversized_workgroups();
    crate::run_smoke_tests(&gpu, &["tiles_scan"])?;
    crate::run_smoke_tests(&gpu, &["tiles_sort"])?;
    let warnings = WARNINGS.0.lock().unwrap().clone();
    for operation in ["scan", "sort"] {
        let words = format!("{operation} takes the portable path");
        assert!(warnings.iter().any(|it| it.contains(&words)), "{warnings:?}");
    }
    assert!(crate::run_smoke_tests(&gpu.with(strict), &["tiles_sort"]).is_err());
    Ok(())
}

#[test]
fn scratch_of_the_size_asked_for_is_still_enough() -> Result<()> {
    let gpu = with_oversized_workgroups();
    let mut expected = random_words(1, 100_000);
    let keys = gpu.buffer(&expected);
    expected.sort();
    let size_on = |context: &Context| {
        Sorter::<u32>::new(context)?.keys(Slice::new(&keys, 100_000)).scratch_size()
    };
    let size = size_on(&gpu.context)?;
    assert!(size < size_on(&Context::portable(&gpu.device))?);

    let (sorter, scratch) = (Sorter::<u32>::new(&gpu.context)?, vec![7u8; size as usize]);
    let scratch = gpu.buffer(&scratch);
    let sort = sorter.keys(Slice::new(&keys, 100_000)).scratch(Slice::new(&scratch, size));
    gpu.run(&sort.plan()?);
    assert!(gpu.read::<u32>(&keys) == expected);
    Ok(())
}

#[test]
fn a_warm_up_takes_the_portable_path_if_naga_refuses_a_kernel() -> Result<()> {
    // This shape does not compile, because a compaction's items per thread must divide its number of threads.
    let gpu =
        with_oversized_workgroups().with_tuning(|it: &mut ScanTuning| it.flag_tile = shape(100, 8));
    let warm_up = |context: &Context| {
        let [flags, indices, kept] = [100, 100, 1].map(Slice::placeholder);
        Compactor::<u32>::new(context)?.indices(flags, indices, kept).warm_up()
    };
    assert!(matches!(warm_up(&strict(&gpu.context)), Err(Error::Shader { .. })));
    Ok(warm_up(&gpu.context)?)
}

#[test]
fn a_sequence_takes_the_portable_path_too() -> Result<()> {
    crate::sequences::check_tally(&with_oversized_workgroups())
}
