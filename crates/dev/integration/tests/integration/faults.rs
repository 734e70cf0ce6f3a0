//! Faults come back as errors, with the caller's data unchanged.

use upsweep_integration::wgpu;
use upsweep_scan::{Error, Op, Path};
use upsweep_testkit::Gpu;

use crate::calls::{CALLS, countdown, refusal};

#[test]
fn a_device_lost_after_its_kernels_were_compiled() {
    let gpu = Gpu::open(Path::Portable, |_| {});
    for (_, call) in CALLS {
        call(&gpu, &mut countdown(64)).unwrap();
    }
    gpu.device.destroy();
    for call in CALLS {
        let error = refusal(&gpu, call, &mut countdown(64));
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
        let error = refusal(&gpu, call, &mut countdown((1 << 18) + 8));
        assert!(matches!(error, Error::Limit { limit: "max_buffer_size", .. }), "{error:?}");
    }
    let mut data = countdown(3);
    CALLS[0].1(&gpu, &mut data).unwrap();
    assert_eq!(data, [0, 3, 5]);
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
