//! Tests of the self-check through its public API.

use upsweep_self_check::{Context, Error, Failure, Path, blocking};
use upsweep_testkit::{Gpu, tuned};

#[test]
fn the_report_names_the_adapter_limits_path_and_results() {
    let gpu = tuned();
    let forced = Context::portable(&gpu.device);
    for (context, path) in [(&gpu.context, "tuned"), (&forced, "portable")] {
        let report = blocking::run(context, &gpu.queue);
        let text = report.to_string();
        assert!(report.passed(), "{text}");
        let results: String = report.checks.iter().map(|it| format!("\n{}: ok", it.name)).collect();
        assert!(text.ends_with(&format!("path: {path}{results}")), "{text}");
        // A new primitive's check may come anywhere among these.
        let known = [
            "scan",
            "select and reduce by key",
            "sort",
            "sort by sampled buckets",
            "top-k",
            "histogram",
            "search and merge",
            "group",
            "transform",
            "scatter",
            "BVH statistics",
        ];
        let names = report.checks.iter().map(|it| it.name).filter(|name| known.contains(name));
        assert_eq!(Vec::from_iter(names), known);
        assert!(text.contains(&gpu.device.adapter_info().name), "{text}");
        assert!(
            text.contains(&format!("max_buffer_size: {}\n", gpu.device.limits().max_buffer_size))
        );
    }
}

#[test]
fn a_lost_device_fails_every_check() {
    let gpu = Gpu::open(Path::Portable, |_| {});
    gpu.device.destroy();
    let report = blocking::run(&gpu.device, &gpu.queue);
    assert!(report.to_string().contains("self-check: FAILED"), "{report}");
    for check in report.checks {
        assert!(matches!(check.result, Err(Failure::Error(Error::Device { .. }))), "{check:?}");
    }
}
