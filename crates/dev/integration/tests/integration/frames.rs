//! The features that an application uses around its plans: labels, scratch sizes before any buffer exists, a pipeline
//! cache, and reading results back.

use anyhow::Result;
use upsweep_integration::wgpu;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Dispatcher, Error, Op, Path, Scanner, Slice};
use upsweep_testkit::{Gpu, portable, tuned};

#[test]
fn a_label_names_the_plan() -> Result<()> {
    let gpu = portable();
    let (buffer, scanner) =
        (gpu.buffer(&[1u32, 2, 3]), Scanner::<u32>::new(&gpu.context, Op::Sum)?);
    let (slice, label) = (Slice::new(&buffer, 3), format!("pass {}", 7));
    let plans = [
        Dispatcher::new(&gpu.context)?.arguments(200, 64, slice).label(&label).plan()?,
        scanner.inclusive(slice).label(&label).plan()?,
    ];
    assert!(plans.iter().all(|plan| format!("{plan:?}").contains("pass 7")));
    gpu.run_all(&plans.each_ref());
    assert_eq!(gpu.read::<u32>(&buffer), [4, 5, 6]);
    Ok(())
}

#[test]
fn placeholders_give_the_scratch_of_real_slices_and_no_plan() -> Result<()> {
    let (gpu, len) = (tuned(), 100_000);
    let [keys, indices] = [(); 2].map(|()| gpu.blank(4 * len + 4, Gpu::USAGE));
    let sorter = Sorter::<f32>::new(&gpu.context)?;
    let real = sorter
        .argsort(Slice::at(&keys, 4, len), Slice::new(&indices, len))
        .count(Slice::new(&keys, 1));
    let ahead = sorter
        .argsort(Slice::placeholder(len), Slice::placeholder(len))
        .count(Slice::placeholder(1));
    assert!(real.scratch_size()? > 8 * len);
    assert_eq!(ahead.scratch_size(), real.scratch_size());
    let mixed = sorter.argsort(Slice::new(&keys, len), Slice::placeholder(len)).plan();
    assert!(matches!(mixed, Err(Error::InvalidArgument { argument: "indices", .. })));
    Ok(())
}

#[test]
fn a_slice_is_read_back_from_plain_storage() -> Result<()> {
    let gpu = portable();
    let buffer = gpu.blank(16, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
    gpu.queue.write_buffer(&buffer, 0, &std::array::from_fn::<u8, 16, _>(|at| at as u8));
    let read = |offset, len| {
        Slice::at(&buffer, offset, len).read_blocking::<[u8; 3]>(&gpu.device, &gpu.queue)
    };
    assert_eq!(read(4, 3)?, [[4, 5, 6], [7, 8, 9], [10, 11, 12]]);
    assert!(read(16, 0)?.is_empty());
    assert!(matches!(read(12, 2), Err(Error::OutOfBounds { argument: "slice", .. })));
    Ok(())
}

#[test]
fn another_devices_queue_is_an_error_that_loses_nothing() -> Result<()> {
    let adapter = pollster::block_on(Gpu::adapter())?;
    let open = || pollster::block_on(adapter.request_device(&Default::default()));
    let ((device, own), (_other, foreign), mut keys) = (open()?, open()?, [3u32, 1, 2]);
    let sorter = Sorter::<u32>::new(&device)?;
    // With these, a new buffer of the device has an index far past the end of the other device's tables.
    let usage = wgpu::BufferUsages::STORAGE;
    let descriptor =
        wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false };
    let _buffers = [(); 1000].map(|()| device.create_buffer(&descriptor));
    let result = pollster::block_on(sorter.sort_slice(&foreign, &mut keys));
    assert!(matches!(result, Err(Error::InvalidArgument { argument: "queue", .. })), "{result:?}");
    assert_eq!(keys, [3, 1, 2]);
    pollster::block_on(sorter.sort_slice(&own, &mut keys))?;
    assert_eq!(keys, [1, 2, 3]);
    Ok(())
}

#[test]
#[allow(unsafe_code)]
fn a_pipeline_cache_of_the_device_is_used_and_anothers_is_refused() -> Result<()> {
    let has_caches = tuned().device.adapter_info().backend == wgpu::Backend::Vulkan;
    let adapter = pollster::block_on(Gpu::adapter())?;
    let required_features = adapter.features() & wgpu::Features::PIPELINE_CACHE;
    let open = || {
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features,
                ..Default::default()
            }))?;
        // Only Vulkan has pipeline caches. Other backends return an invalid one, whose error this scope swallows.
        let _ignored = device.push_error_scope(wgpu::ErrorFilter::Validation);
        // SAFETY: the call is unsafe only because it trusts `data`, which is `None`.
        let cache = unsafe {
            device.create_pipeline_cache(&wgpu::PipelineCacheDescriptor {
                label: None,
                data: None,
                fallback: true,
            })
        };
        anyhow::Ok((upsweep_scan::Context::portable(&device), queue, cache))
    };
    let ((context, queue, own), (_, _, foreign)) = (open()?, open()?);
    assert!(matches!(context.use_pipeline_cache(&foreign), Err(Error::Device { .. })));
    assert_eq!(context.use_pipeline_cache(&own).is_ok(), has_caches);
    let scanner = Scanner::<u32>::new(context.device(), Op::Sum)?;
    assert_eq!(pollster::block_on(scanner.reduce_slice(&queue, &[1, 2]))?, 3);
    assert_eq!((own.get_data().is_some(), context.path()), (has_caches, Path::Portable));
    Ok(())
}
