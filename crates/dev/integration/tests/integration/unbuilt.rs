//! A tuned kernel that the device refuses.

use std::sync::Mutex;

use anyhow::Result;
use pollster::block_on;
use upsweep_integration::{Gpu, random_words, tour};
use upsweep_kernels::internal::{Shape, Tuning, profile_of, strict, with_tuning};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Context, Path, Slice};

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

/// A device whose tuned scan and sort ask for more threads than it has.
fn overreaching() -> Gpu {
    let gpu = crate::calls::open(Path::Tuned, |_| {});
    let context = Context::new(&gpu.device);
    let shape = Shape { threads: 2048, items: 3 };
    let (scan, sort, sort_wide, sort_narrow) = (shape, shape, shape, shape);
    let tuning = Tuning { scan, sort, sort_wide, sort_narrow, ..profile_of(&context).tuning };
    Gpu { context: with_tuning(&context, tuning), ..gpu }
}

#[test]
fn the_plan_takes_the_portable_path_and_says_so() -> Result<()> {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).expect("the only logger");
    log::set_max_level(log::LevelFilter::Warn);

    let gpu = overreaching();
    block_on(tour::tiles_scan(&gpu))?;
    block_on(tour::tiles_sort(&gpu))?;
    let warnings = WARNINGS.0.lock().unwrap().clone();
    for operation in ["scan", "sort"] {
        let words = format!("{operation} takes the portable path");
        assert!(warnings.iter().any(|it| it.contains(&words)), "{warnings:?}");
    }
    assert!(block_on(tour::tiles_sort(&Gpu { context: strict(&gpu.context), ..gpu })).is_err());
    Ok(())
}

#[test]
fn scratch_of_the_size_asked_for_is_still_enough() -> Result<()> {
    let gpu = overreaching();
    let mut expected = random_words(100_000, !0);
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
    gpu.run(&[&sort.plan()?]);
    assert!(block_on(gpu.read::<u32>(&keys))? == expected);
    Ok(())
}
