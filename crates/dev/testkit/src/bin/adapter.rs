//! Prints the adapter that the tests would run on, with its subgroup sizes and its best path, or fails if there is no
//! adapter. `cargo xtask` runs this to learn whether it must fetch a software driver, and to check a driver's
//! settings.

use upsweep_kernels::{Path, wgpu};
use upsweep_testkit::Gpu;

fn main() -> anyhow::Result<()> {
    let gpu = pollster::block_on(Gpu::request(Path::Tuned, |_| {}))?;
    let wgpu::AdapterInfo { name, driver, driver_info, backend, .. } = gpu.device.adapter_info();
    let wgpu::AdapterInfo { subgroup_min_size: min, subgroup_max_size: max, .. } =
        gpu.device.adapter_info();
    println!("{name}, {driver} {driver_info}, {backend}, subgroups of {min} to {max}, {gpu}");
    Ok(())
}
