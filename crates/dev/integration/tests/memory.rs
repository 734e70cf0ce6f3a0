//! Tests that measure or limit the whole process's memory. So they have a binary of their own, and run one at a time.

#[path = "integration/calls.rs"]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod calls;

use std::alloc::System;
use std::sync::Mutex;

use cap::Cap;
use upsweep_integration::wgpu;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Op, Path, Scanner, Slice};
use upsweep_testkit::Gpu;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);
/// Each test holds this lock, so that no other test allocates meanwhile.
static ALONE: Mutex<()> = Mutex::new(());

/// Every wgpu resource also has a part on the heap, so a leak of GPU resources shows as heap growth.
#[test]
fn ten_thousand_rounds_of_plan_and_record_do_not_grow_memory() -> anyhow::Result<()> {
    let _alone = ALONE.lock();
    let gpu = Gpu::open(Path::Tuned, |_| {});
    let buffer = gpu.buffer(&vec![0u32; 30_000]);
    // Plans and records `count` times, and returns the heap's size. Every call spans the same range of lengths, so
    // the first, short call compiles all the kernels.
    let rounds = |count: usize| {
        for round in 0..count {
            let data = Slice::new(&buffer, 20_000 + round * 10_000 / count);
            let plan = match round % 4 {
                0 => Sorter::<u32>::new(&gpu.device)?.keys(data).plan()?,
                _ => Scanner::<u32>::new(&gpu.device, Op::Sum)?.exclusive(data).plan()?,
            };
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            plan.record(&mut encoder);
            // wgpu frees its staging memory only after a submit. With more rounds between submits, its hash table of
            // live allocations grows so large that one late doubling looks like a leak.
            if round % 10 == 9 {
                gpu.queue.submit([encoder.finish()]);
                gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            }
        }
        anyhow::Ok(HEAP.allocated())
    };
    let (warm, after) = (rounds(300)?, rounds(10_000)?);
    assert!(after < warm + 40_000, "the heap grew from {warm} to {after} bytes");
    Ok(())
}

/// Limits the process's address space, so that the driver cannot allocate a buffer for the data. Not every driver
/// reports that as an error: lavapipe 26 hands out an invalid mapping instead.
#[test]
#[ignore = "`cargo xtask test --matrix` runs it, on SwiftShader"]
#[cfg(target_os = "linux")]
fn a_failed_allocation_is_an_error() -> anyhow::Result<()> {
    use rlimit::Resource;

    let _alone = ALONE.lock();
    let mut data = calls::countdown(30 << 20);
    for call in calls::CALLS {
        let gpu = Gpu::open(Path::Portable, |it| it.memory_hints = wgpu::MemoryHints::MemoryUsage);
        let status = std::fs::read_to_string("/proc/self/status")?;
        let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"));
        let size: u64 = size.unwrap_or_default().trim().parse()?;
        let (soft, hard) = Resource::AS.get()?;
        Resource::AS.set((size << 10) + (60 << 20), hard)?;
        let error = calls::expect_error(&gpu, call, &mut data);
        Resource::AS.set(soft, hard)?;
        assert_eq!(error, upsweep_scan::Error::OutOfMemory, "{}", call.0);
    }
    Ok(())
}
