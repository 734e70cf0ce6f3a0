//! The rows of the tuning table that no software driver takes, at their own subgroup sizes.

use std::sync::LazyLock;

use anyhow::Result;
use pollster::block_on;
use upsweep_integration::{Gpu, tour, wgpu};
use upsweep_kernels::internal::{Profile, StandIn, misbehaviour, with_stand_in, with_tuning};
use upsweep_scan::Path;

fn standing_in(row: &str, stand_in: StandIn) -> Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| crate::calls::open(Path::Tuned, |_| {}));
    let mut row = Profile::all().into_iter().find(|it| it.name == row).expect("a row of that name");
    // A software driver takes seconds to compile each item's eight ballots.
    row.tuning.sort.items = row.tuning.sort.items.min(4);
    Gpu { context: with_stand_in(&GPU.context, &row, stand_in), ..GPU.clone() }
}

async fn scan_and_sort(row: &str, lanes: u32) -> Result<()> {
    let gpu = &standing_in(row, StandIn { lanes, is_broken: false });
    assert_eq!(misbehaviour(&gpu.context, &gpu.queue, lanes..=lanes).await?, None);
    tour::stalls_scan(gpu).await?;
    tour::segmented_scan(gpu).await?;
    tour::stalls_sort(gpu).await
}

macro_rules! tests {
    ($($name:ident: $row:literal, $lanes:literal;)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            block_on(scan_and_sort($row, $lanes))
        }
    )*};
}

tests! {
    nvidia_at_32: "nvidia, 32 KiB", 32;
    intel_at_32: "intel", 32;
    amd_at_64: "amd", 64;
    any_at_128: "8 lanes or more", 128;
}

#[test]
fn the_small_portable_shapes() -> Result<()> {
    let row = Profile::all_on(wgpu::Backend::Dx12).remove(0);
    let gpu = crate::calls::open(Path::Portable, |_| {});
    let gpu = &Gpu { context: with_tuning(&gpu.context, row.tuning), ..gpu };
    block_on(tour::stalls_scan(gpu))?;
    block_on(tour::stalls_sort(gpu))?;
    block_on(tour::sort_of_rows(gpu))
}

#[test]
fn the_probe_sees_through_noise_and_a_false_size() -> Result<()> {
    for (is_broken, reported) in [(true, 64..=64), (false, 32..=32)] {
        let gpu = standing_in("amd", StandIn { lanes: 64, is_broken });
        assert!(block_on(misbehaviour(&gpu.context, &gpu.queue, reported))?.is_some());
    }
    Ok(())
}
