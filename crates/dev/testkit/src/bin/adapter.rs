//! Prints the adapter that the tests would run on and its best path, or fails if there is none.

use std::process::ExitCode;

use upsweep_kernels::Path;
use upsweep_testkit::Gpu;

fn main() -> ExitCode {
    let Some(adapter) = upsweep_testkit::adapter() else { return ExitCode::FAILURE };
    let info = adapter.get_info();
    println!(
        "{}, {} {}, {}, subgroups of {} to {}, {}",
        info.name,
        info.driver,
        info.driver_info,
        info.backend,
        info.subgroup_min_size,
        info.subgroup_max_size,
        Gpu::request(Path::Tuned, |_| {})
    );
    ExitCode::SUCCESS
}
