//! Tests the kernels that are tuned for real GPUs, at those GPUs' subgroup sizes. No software driver has such
//! subgroups, so a `StandIn` emulates them.

use anyhow::Result;
use pollster::block_on;
use upsweep_kernels::internal::{Class, Probe, StandIn};
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_testkit::{portable, tuned};

use crate::run_smoke_tests;

/// Runs scans, sorts and a compaction with the tuning of `class`, on emulated subgroups of `lanes` threads.
fn scan_and_sort(class: Class, lanes: u32) -> Result<()> {
    let gpu = tuned().with_class(class, Some(StandIn { lanes, is_broken: false }));
    let most = gpu.profile().limits.max_compute_invocations_per_workgroup;
    let gpu = &gpu.with_tuning(|it: &mut SortTuning| {
        // Use smaller tiles, because a software driver takes seconds to compile the eight ballots that rank each
        // item.
        it.sort.items = it.sort.items.min(4);
        it.sort.threads = it.sort.threads.min(most);
        it.numeric_pairs = it.sort;
        for shape in [&mut it.sort_wide, &mut it.histogram] {
            shape.threads = shape.threads.min(most);
        }
    });
    let tile = gpu.profile().tuning::<SortTuning>().sort;
    let gpu = &gpu.with_tuning(|it: &mut BucketTuning| it.top_digit_sort = tile);
    assert_eq!(block_on(Probe::Subgroups.run(&gpu.context, &gpu.queue, &(lanes..=lanes)))?, None);
    run_smoke_tests(gpu, &["stalls", "once_scan_segmented", "once_select"])
}

macro_rules! tests {
    ($($name:ident: $class:ident, $lanes:literal;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            scan_and_sort(Class::$class, $lanes)
        }
    )*};
}

tests! {
    nvidia_at_32: Nvidia32KiB, 32;
    intel_at_32: Intel, 32;
    amd_at_64: Amd, 64;
    apple_at_32: Apple, 32;
    any_at_128: Lanes8, 128;
}

#[test]
fn the_small_portable_shapes() -> Result<()> {
    run_smoke_tests(&portable().with_class(Class::PortableSmall, None), &["stalls"])
}

/// The probe must catch subgroup operations that return noise, and a device that reports the wrong subgroup size.
#[test]
fn the_probe_sees_through_noise_and_a_false_size() -> Result<()> {
    for (is_broken, reported) in [(true, 64..=64), (false, 32..=32)] {
        let gpu = tuned().with_class(Class::Amd, Some(StandIn { lanes: 64, is_broken }));
        assert!(block_on(Probe::Subgroups.run(&gpu.context, &gpu.queue, &reported))?.is_some());
    }
    Ok(())
}
