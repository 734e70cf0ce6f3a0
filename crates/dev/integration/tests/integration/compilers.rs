//! Simulates the bugs of other platforms' shader compilers on this one, and checks the workarounds.

use anyhow::Result;
use pollster::block_on;
use upsweep_integration::wgpu;
use upsweep_kernels::internal::{Profile, miscompile, tested, variants_of};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Context, Error, Op, Scanner, Slice};
use upsweep_testkit::{Gpu, both_paths, tuned};

use crate::run_smoke_tests;

const COMPARE_EXCHANGE: &str = "atomicCompareExchangeWeak";

/// Opens and probes a device on which the text `right` is replaced by `wrong` in every shader before it is compiled.
fn probed_with_fault(right: &'static str, wrong: &'static str) -> Result<Gpu> {
    let Gpu { device, queue, context: unprobed } = crate::unprobed::open()?;
    miscompile(&unprobed, right, wrong);
    let context = tested(&block_on(Context::probed(&device, &queue)));
    Ok(Gpu { device, queue, context })
}

#[test]
fn scatters_and_histograms_work_where_compare_exchange_does_not_build() -> Result<()> {
    let gpu = probed_with_fault(COMPARE_EXCHANGE, "refused")?;
    assert!(!gpu.profile().has_compare_exchange);
    run_smoke_tests(&gpu, &["tiles_scatter", "tiles_histogram", "once_scatter", "once_histogram"])
}

#[test]
fn no_kernel_but_the_probe_has_compare_exchange_on_such_a_device() -> Result<()> {
    let profile = Profile::all().into_iter().find(|it| !it.has_compare_exchange);
    for variant in upsweep_registry::variants(&profile.expect("a profile lacks compare-exchange")) {
        let has_it = variant.draft()?.source.contains(COMPARE_EXCHANGE);
        let is_probe = variant.entry() == "ups_probe_compare_exchange";
        assert_eq!(has_it, is_probe, "{}", variant.describe());
    }
    Ok(())
}

#[test]
fn a_device_whose_broadcasts_go_wrong_is_refused() -> Result<()> {
    let gpu = probed_with_fault(
        "ups_drawn_get()[0]",
        "select(0u, ups_drawn_get()[0], ups_thread < 32u)",
    )?;
    for context in [gpu.context.clone(), Context::portable(&gpu.device)] {
        let error = Scanner::<u32>::new(&context, Op::Sum).unwrap_err();
        assert!(
            matches!(&error, Error::Device { reason } if reason.contains("broadcast")),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn the_shader_variants_for_metal_give_the_same_results() -> Result<()> {
    run_smoke_tests(&tuned().with_backend(wgpu::Backend::Metal), &["tiles"])
}

#[test]
fn metal_gets_atomic_broadcasts_and_keeps_wgpus_checks() -> Result<()> {
    for gpu in both_paths() {
        for backend in [wgpu::Backend::Metal, wgpu::Backend::Vulkan] {
            let sorter = Sorter::<u32>::new(gpu.with_backend(backend).context)?;
            let sort = sorter.keys(Slice::placeholder(1 << 24));
            let variants = variants_of(sort.internal_planner()?, None)?;
            let has = |path| variants.iter().any(|it| it.paths().contains(&path));
            let is_metal = backend == wgpu::Backend::Metal;
            assert_eq!(has("workgroup/broadcast/atomic"), is_metal);
            assert_eq!(has("workgroup/broadcast/plain"), !is_metal);
            assert_eq!(variants.iter().any(|it| it.is_unchecked()), !is_metal);
        }
    }
    Ok(())
}
