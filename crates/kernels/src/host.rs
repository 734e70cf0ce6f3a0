//! What the host-slice calls share: a device of their own, uploads and read-backs.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::faults::{Scopes, check_queue, refused};
use crate::gpu::buffer_size;
use crate::plan::filled_buffer;
use crate::shader::lock;
use crate::{Context, Error, Gpu, Plan};

#[derive(Clone)]
struct SharedGpu {
    context: Context,
    queue: wgpu::Queue,
    lost: Arc<AtomicBool>,
}

fn with_shared<T>(work: impl FnOnce(&mut Option<SharedGpu>) -> T) -> T {
    #[cfg(not(target_family = "wasm"))]
    {
        static SHARED: Mutex<Option<SharedGpu>> = Mutex::new(None);
        work(&mut lock(&SHARED))
    }
    #[cfg(target_family = "wasm")]
    {
        thread_local!(static SHARED: Mutex<Option<SharedGpu>> = const { Mutex::new(None) });
        SHARED.with(|shared| work(&mut lock(shared)))
    }
}

/// The device of the host-slice functions: opened on first use, and again after it is lost.
pub async fn shared_gpu() -> Result<(Context, wgpu::Queue), Error> {
    let is_alive = |gpu: &SharedGpu| !gpu.lost.load(Ordering::Relaxed);
    let gpu = match with_shared(|shared| shared.clone().filter(is_alive)) {
        Some(gpu) => gpu,
        None => {
            let opened = open().await?;
            with_shared(|shared| {
                let kept = shared.take().filter(is_alive).unwrap_or(opened);
                shared.insert(kept).clone()
            })
        }
    };
    Ok((gpu.context, gpu.queue))
}

async fn open() -> Result<SharedGpu, Error> {
    let (gpu, lost) = (Gpu::open().await?, Arc::new(AtomicBool::new(false)));
    let flag = lost.clone();
    gpu.device().set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
    Ok(SharedGpu { context: gpu.context().clone(), queue: gpu.queue().clone(), lost })
}

/// What a [`HostJob`] read back.
pub struct ReadBacks(Vec<(wgpu::BufferView, usize)>);

impl ReadBacks {
    /// The bytes of the `index`-th call of [`HostJob::read_back`].
    pub fn get(&self, index: usize) -> &[u8] {
        let (view, len) = &self.0[index];
        &view[..*len]
    }

    /// The same as elements.
    pub fn vector<T: bytemuck::Pod>(&self, index: usize) -> Vec<T> {
        self.get(index).chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

/// One round trip to the GPU. The caller's data is written only once all of it has succeeded.
pub struct HostJob<'a> {
    context: &'a Context,
    /// Staging buffers, the buffers that they copy, and the bytes that matter.
    reads: Vec<(wgpu::Buffer, wgpu::Buffer, usize)>,
}

impl<'a> HostJob<'a> {
    const USAGE: wgpu::BufferUsages =
        wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC);

    /// Lets `prepare` upload, plan and ask for read-backs, and runs the plan. It prepares again if a browser
    /// refuses one of the plan's kernels. On native targets it waits for the GPU while it is polled.
    pub async fn run(
        context: &'a Context,
        queue: &wgpu::Queue,
        prepare: impl Fn(&mut Self) -> Result<Plan, Error>,
    ) -> Result<ReadBacks, Error> {
        let device = context.device();
        check_queue(device, queue)?;
        let (job, mappings) = loop {
            // It submits before it waits, so that it sees the caller's buffers as they are now.
            let (mut job, scopes) = (Self { context, reads: Vec::new() }, Scopes::push(device));
            let submitted = prepare(&mut job).map(|plan| (job.submit(queue, &plan), plan));
            let objection = scopes.pop().await;
            match &submitted {
                Ok((_, plan)) if !plan.is_accepted().await => {}
                _ => break (job, objection.and(submitted)?.0),
            }
        };
        // A browser polls by itself, and refuses to wait.
        #[cfg(not(target_family = "wasm"))]
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(refused)?;
        for mapping in mappings {
            mapping.await?;
        }
        let views = job
            .reads
            .iter()
            .map(|(staging, _, len)| Ok((staging.get_mapped_range(..).map_err(refused)?, *len)));
        views.collect::<Result<_, _>>().map(ReadBacks)
    }

    /// A storage buffer that holds `bytes`.
    pub fn upload(&self, argument: &'static str, bytes: &[u8]) -> Result<wgpu::Buffer, Error> {
        buffer_size(self.context, argument, bytes.len() as u64)?;
        filled_buffer(self.context.device(), argument, Self::USAGE, bytes)
    }

    /// A storage buffer of `len` zero bytes.
    pub fn zeros(&self, argument: &'static str, len: u64) -> Result<wgpu::Buffer, Error> {
        Ok(self.context.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some(argument),
            size: buffer_size(self.context, argument, len)?,
            usage: Self::USAGE,
            mapped_at_creation: false,
        }))
    }

    /// Uploads `bytes`, and asks for them back.
    pub fn round_trip(
        &mut self,
        argument: &'static str,
        bytes: &[u8],
    ) -> Result<wgpu::Buffer, Error> {
        let buffer = self.upload(argument, bytes)?;
        self.read_back(&buffer, bytes.len());
        Ok(buffer)
    }

    /// A storage buffer for `len` results, which are asked back.
    pub fn output<T>(&mut self, argument: &'static str, len: u64) -> Result<wgpu::Buffer, Error> {
        let size = len.saturating_mul(size_of::<T>() as u64);
        let buffer = self.zeros(argument, size)?;
        self.read_back(&buffer, size as usize);
        Ok(buffer)
    }

    /// Asks for the first `len` bytes of an uploaded buffer, as they are after the plan.
    pub fn read_back(&mut self, buffer: &wgpu::Buffer, len: usize) {
        let staging = self.context.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("upsweep read-back"),
            size: buffer.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.reads.push((staging, buffer.clone(), len));
    }

    fn submit(
        &self,
        queue: &wgpu::Queue,
        plan: &Plan,
    ) -> Vec<impl Future<Output = Result<(), Error>> + use<>> {
        let mut encoder = self.context.device().create_command_encoder(&Default::default());
        plan.record(&mut encoder);
        for (staging, buffer, _) in &self.reads {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, buffer.size());
        }
        queue.submit([encoder.finish()]);
        self.reads.iter().map(|(staging, ..)| mapped(staging)).collect()
    }
}

fn mapped(buffer: &wgpu::Buffer) -> impl Future<Output = Result<(), Error>> + use<> {
    let state = Arc::new(Mutex::new((None, None::<Waker>)));
    let reported = state.clone();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| {
        let mut state = lock(&reported);
        state.0 =
            Some(result.map_err(|_| refused("the results cannot be read, so the device is lost")));
        state.1.take().into_iter().for_each(Waker::wake);
    });
    poll_fn(move |context| {
        let mut state = lock(&state);
        state.1 = Some(context.waker().clone());
        state.0.take().map_or(Poll::Pending, Poll::Ready)
    })
}

/// Defines functions that wait for those of the same names in `host`.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! blocking {
    ($($name:ident$(<$($ty:ident: $bound:ident),*>)?($($argument:ident: $of:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`host::", stringify!($name), "`](crate::host::", stringify!($name), ").")]
        pub fn $name$(<$($ty: $bound),*>)?($($argument: $of),*) -> Result<$result, $crate::Error> {
            $crate::internal::block_on(crate::host::$name($($argument),*))
        }
    )*};
}
