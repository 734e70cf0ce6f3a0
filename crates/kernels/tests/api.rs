//! Tests `Gpu`, `Array` and the option `count` on a real device.

use upsweep_kernels::internal::{Common, Planner, Profile, Variant};
use upsweep_kernels::{Context, Count, Error, Gpu, Slice, plan_methods, wgpu};

/// The `max_buffer_size` of the devices that [`small_devices`] opens.
const SMALL_LIMIT: usize = 1 << 20;

/// Opens two devices on one adapter, with a limit that a test can afford to exceed.
fn small_devices() -> [(wgpu::Device, wgpu::Queue); 2] {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits {
        max_buffer_size: SMALL_LIMIT as u64,
        max_storage_buffer_binding_size: SMALL_LIMIT as u64,
        ..Default::default()
    };
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    [(); 2].map(|()| pollster::block_on(adapter.request_device(&descriptor)).unwrap())
}

fn wrap((device, queue): &(wgpu::Device, wgpu::Queue)) -> Gpu {
    pollster::block_on(Gpu::new(device, queue)).unwrap()
}

#[test]
fn an_empty_array_reads_back_empty() -> Result<(), Error> {
    let gpu = Gpu::open_blocking()?;
    for array in [gpu.upload::<u32>(&[])?, gpu.zeros::<u32>(0)?] {
        assert!(array.is_empty() && array.slice().is_empty());
        assert_eq!(gpu.read_blocking(&array)?, []);
    }
    Ok(())
}

#[test]
fn an_array_need_not_be_whole_words() -> Result<(), Error> {
    let gpu = Gpu::open_blocking()?;
    for len in 1..=7 {
        let bytes: Vec<u8> = (1..=len).collect();
        assert_eq!(gpu.read_blocking(&gpu.upload(&bytes)?)?, bytes);
    }
    assert_eq!(gpu.read_blocking(&gpu.zeros::<[u8; 3]>(3)?)?, [[0; 3]; 3]);
    Ok(())
}

#[test]
fn an_array_past_max_buffer_size_is_an_error() -> Result<(), Error> {
    let gpu = wrap(&small_devices()[0]);
    let past_limit = |argument, needed| Error::Limit {
        argument,
        limit: "max_buffer_size",
        needed,
        available: SMALL_LIMIT as u64,
    };
    let (bytes, needed) = (vec![7u8; SMALL_LIMIT + 1], SMALL_LIMIT as u64 + 4);
    assert_eq!(gpu.upload(&bytes).unwrap_err(), past_limit("data", needed));
    assert_eq!(gpu.zeros::<u8>(bytes.len()).unwrap_err(), past_limit("len", needed));
    assert!(matches!(gpu.zeros::<u64>(usize::MAX), Err(Error::Limit { .. })));

    let largest = &bytes[..SMALL_LIMIT];
    assert!(gpu.read_blocking(&gpu.upload(largest)?)? == largest);
    Ok(())
}

#[test]
fn another_devices_queue_or_array_is_an_error() -> Result<(), Error> {
    let [own, other] = small_devices();
    let mixed = pollster::block_on(Gpu::new(&own.0, &other.1));
    assert!(matches!(mixed, Err(Error::InvalidArgument { argument: "queue", .. })), "{mixed:?}");

    let read = wrap(&own).read_blocking(&wrap(&other).upload(&[1u32])?);
    assert!(matches!(read, Err(Error::Device { .. })), "{read:?}");
    Ok(())
}

/// The smallest possible builder: its operation sets the live words of `target` to 1. It takes only fixed counts.
#[derive(Clone)]
struct SetOnes<'a> {
    context: Context,
    target: Slice<'a>,
    common: Common<'a>,
}

#[allow(dead_code, unreachable_pub, reason = "the macro defines more methods than this test calls")]
impl<'a> SetOnes<'a> {
    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "set ones");
        let count = planner.count(self.common.count, "target", &[self.target])?;
        let target = planner.output("target", self.target, 4, count.limit.into())?;
        planner.fill(target, [1, 1])?;
        Ok(planner)
    }
}

/// `plan_methods!` wants a list of the crate's own kernels, and [`SetOnes`] has none.
fn variants(_: &Profile) -> Vec<Variant> {
    Vec::new()
}

#[test]
fn a_count_may_have_any_common_integer_type() -> Result<(), Error> {
    let gpu = Gpu::open_blocking()?;
    let ones_after = |with_count: fn(SetOnes<'_>) -> SetOnes<'_>| -> Result<u32, Error> {
        let words = gpu.zeros::<u32>(8)?;
        let builder =
            SetOnes { context: (&gpu).into(), target: words.slice(), common: Common::default() };
        gpu.run(&with_count(builder).plan()?);
        Ok(gpu.read_blocking(&words)?.iter().sum())
    };
    assert_eq!(ones_after(|builder| builder)?, 8);
    assert_eq!(ones_after(|builder| builder.count(1))?, 1);
    assert_eq!(ones_after(|builder| builder.count(2usize))?, 2);
    assert_eq!(ones_after(|builder| builder.count(3u32))?, 3);
    assert_eq!(ones_after(|builder| builder.count(4u64))?, 4);
    assert_eq!(ones_after(|builder| builder.count(Count::fixed(5u8)))?, 5);
    // A count is clamped to the slice, and not truncated to 32 bits.
    assert_eq!(ones_after(|builder| builder.count((1u64 << 32) + 1))?, 8);
    assert_eq!(ones_after(|builder| builder.count(!0))?, 8);
    assert_eq!(ones_after(|builder| builder.count(Count::fixed(-1)))?, 0);
    Ok(())
}
