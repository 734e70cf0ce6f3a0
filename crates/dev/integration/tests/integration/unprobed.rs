//! Contexts that were created without a queue, and so could not probe their device. `cargo xtask test --matrix` also
//! runs these tests on a driver that reports one subgroup size and uses another.

use anyhow::Result;
use pollster::block_on;
use upsweep_integration::wgpu;
use upsweep_kernels::internal::{Vendor, strict, trusting_subgroups};
use upsweep_scan::{Context, Op, Path, Scanner, Slice, requirements};
use upsweep_testkit::{Gpu, random_words};

/// Opens a device that takes the tuned path without a probe, whether or not its subgroups behave.
pub(crate) fn open() -> Result<Gpu> {
    let adapter = block_on(Gpu::adapter())?;
    let wanted = requirements(&adapter);
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: wanted.features,
        required_limits: wanted.limits,
        ..Default::default()
    }))?;
    let context = strict(&trusting_subgroups(&device));
    assert_eq!(context.path(), Path::Tuned);
    Ok(Gpu { device, queue, context })
}

#[test]
fn only_nvidia_takes_the_tuned_path() -> Result<()> {
    let gpu = open()?;
    let is_nvidia = gpu.profile().vendor == Some(Vendor::Nvidia);
    assert_eq!(Context::new(&gpu.device).path() == Path::Tuned, is_nvidia);
    Ok(())
}

#[test]
fn the_tuned_kernels_do_not_take_the_size_on_trust() -> Result<()> {
    let gpu = open()?;
    crate::run_smoke_tests(&gpu, &["tiles_scan"])?;
    crate::run_smoke_tests(&gpu, &["tiles_sort"])?;
    crate::run_smoke_tests(&gpu, &["once_scan_segmented"])?;
    crate::run_smoke_tests(&gpu, &["once_select"])
}

#[test]
fn a_short_segmented_scan() -> Result<()> {
    let gpu = open()?;
    let data = gpu.buffer(&[1u32; 12]);
    let heads = gpu.buffer(&[1u32, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0]);
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    gpu.run(&scanner.inclusive(Slice::new(&data, 12)).heads(Slice::new(&heads, 12)).plan()?);
    assert_eq!(gpu.read::<u32>(&data), [1, 2, 3, 1, 2, 3, 4, 5, 1, 1, 2, 3]);
    Ok(())
}

#[test]
fn the_host_functions_probe_for_themselves() -> Result<()> {
    let mut keys = random_words(1, 50_000);
    let mut expected = keys.clone();
    expected.sort();
    block_on(upsweep_radix_sort::host::sort(&mut keys))?;
    assert!(keys == expected);

    let (shared, gpu) = (block_on(upsweep_kernels::internal::shared_gpu())?.0, open()?);
    assert_eq!(shared.path(), block_on(Context::probed(&gpu.device, &gpu.queue)).path());
    assert_eq!(shared.path(), Context::new(&gpu.device).path());
    Ok(())
}
