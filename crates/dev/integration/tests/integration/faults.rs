//! A lost device, a destroyed buffer or an exceeded limit must come back as an error, with the caller's data
//! unchanged.

use upsweep_bvh_stats::{Format, Inspector, Report};
use upsweep_integration::wgpu;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Error, Op, Path, Scanner, Slice};
use upsweep_scatter_nd::{Scatterer, Tensor};
use upsweep_testkit::Gpu;

use crate::calls::{CALLS, countdown, expect_error};

#[test]
fn a_device_lost_after_its_kernels_were_compiled() {
    let gpu = Gpu::open(Path::Portable, |_| {});
    for (_, call) in CALLS {
        call(&gpu, &mut countdown(64)).unwrap();
    }
    gpu.device.destroy();
    for call in CALLS {
        let error = expect_error(&gpu, call, &mut countdown(64));
        assert!(matches!(error, Error::Device { .. }), "{}: {error:?}", call.0);
    }
}

#[test]
fn a_length_past_a_limit_names_the_limit_and_leaves_the_device_usable() {
    let gpu = Gpu::open(Path::Portable, |descriptor| {
        descriptor.required_limits.max_buffer_size = 1 << 20;
        descriptor.required_limits.max_storage_buffer_binding_size = 1 << 20;
    });
    for call in CALLS {
        let error = expect_error(&gpu, call, &mut countdown((1 << 18) + 8));
        assert!(matches!(error, Error::Limit { limit: "max_buffer_size", .. }), "{error:?}");
    }
    let mut data = countdown(3);
    CALLS[0].1(&gpu, &mut data).unwrap();
    assert_eq!(data, [0, 3, 5]);
}

#[test]
fn a_destroyed_buffer_is_refused_by_plan() -> Result<(), Error> {
    let gpu = Gpu::open(Path::Portable, |_| {});
    let buffers = [(); 3].map(|()| gpu.buffer(&[0u8; Report::SIZE as usize]));
    buffers[0].destroy();
    let [gone, indices, updates] = buffers.each_ref().map(|buffer| Slice::new(buffer, 8));
    let (indices, updates) = (Tensor::<i32>::new(indices, &[8, 1]), Tensor::new(updates, &[8]));
    let report = Slice::new(&buffers[1], Report::SIZE);
    let context = &gpu.context;
    for plan in [
        Scanner::<u32>::new(context, Op::Sum)?.exclusive(gone).plan(),
        Sorter::<u32>::new(context)?.keys(gone).plan(),
        Scatterer::<u32>::new(context)?.scatter(Tensor::new(gone, &[8]), indices, updates).plan(),
        Inspector::new(context)?.inspect(Format::binary(), gone, report).plan(),
    ] {
        let is_refused =
            matches!(&plan, Err(Error::Device { reason }) if reason.contains("destroyed"));
        assert!(is_refused, "{plan:?}");
    }
    Ok(())
}

#[test]
fn the_host_functions_open_a_new_device_after_a_loss() -> Result<(), Error> {
    let (context, _) = pollster::block_on(upsweep_kernels::internal::shared_gpu())?;
    context.device().destroy();
    // wgpu reports a destroyed device as lost once its queue is idle.
    let _ = context.device().poll(wgpu::PollType::wait_indefinitely());
    let mut data = countdown(3);
    assert_eq!(upsweep_scan::blocking::exclusive_scan(&mut data, Op::Sum)?, 6);
    assert_eq!(data, [0, 3, 5]);
    Ok(())
}
