//! One round trip to the GPU: upload some data, run a plan, and wait for the results. The primitives' host
//! functions, `Slice::read` and the probes are all built on it.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::buffers::{buffer_size, filled_buffer};
use crate::device_errors::{Scopes, check_queue};
use crate::error::refused;
use crate::threads::lock;
use crate::{Context, Error, Plan};

/// The buffers that a [`RoundTrip`] has read back, numbered in the order in which they were asked for.
pub struct ReadBacks(Vec<(wgpu::BufferView, usize)>);

impl ReadBacks {
    /// Returns the bytes of the `index`-th buffer.
    pub fn get(&self, index: usize) -> &[u8] {
        let (view, len) = &self.0[index];
        &view[..*len]
    }

    /// Returns the `index`-th buffer as a vector of elements.
    pub fn vector<T: bytemuck::Pod>(&self, index: usize) -> Vec<T> {
        self.get(index).chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

/// Collects the buffers of one round trip to the GPU. [`run`](Self::run) hands one to its closure.
///
/// The results arrive in new memory, and only if everything has succeeded. So a host function that fails leaves its
/// caller's data unchanged.
pub struct RoundTrip<'a> {
    context: &'a Context,
    /// For each read-back: the staging buffer, the buffer that is copied to it, and how many bytes are wanted.
    reads: Vec<(wgpu::Buffer, wgpu::Buffer, usize)>,
}

impl<'a> RoundTrip<'a> {
    const USAGE: wgpu::BufferUsages =
        wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC);

    /// Calls `prepare`, which uploads its data, asks for read-backs and returns a plan. Then runs the plan and
    /// returns the read-backs.
    ///
    /// If a browser refuses one of the plan's kernels, `prepare` is called again, and planning then avoids that
    /// kernel or fails. On native targets, polling the future blocks until the GPU is done.
    pub async fn run(
        context: &'a Context,
        queue: &wgpu::Queue,
        prepare: impl Fn(&mut Self) -> Result<Plan, Error>,
    ) -> Result<ReadBacks, Error> {
        let device = context.device();
        check_queue(device, queue)?;
        let (trip, mappings) = loop {
            // Submit before the first `await`, so that the plan sees the caller's buffers as they are at this
            // moment.
            let (mut trip, scopes) = (Self { context, reads: Vec::new() }, Scopes::push(device));
            let submitted = prepare(&mut trip).map(|plan| (trip.submit(queue, &plan), plan));
            let reported = scopes.pop().await;
            match &submitted {
                Ok((_, plan)) if !plan.is_accepted().await => {}
                _ => break (trip, reported.and(submitted)?.0),
            }
        };
        // A browser polls the device by itself, and does not allow waiting for it.
        #[cfg(not(target_family = "wasm"))]
        device.poll(wgpu::PollType::wait_indefinitely()).map_err(refused)?;
        for mapping in mappings {
            mapping.await?;
        }
        let views = trip
            .reads
            .iter()
            .map(|(staging, _, len)| Ok((staging.get_mapped_range(..).map_err(refused)?, *len)));
        views.collect::<Result<_, _>>().map(ReadBacks)
    }

    /// Creates a storage buffer that holds `bytes`. Errors and the buffer's label name `argument`.
    pub fn upload(&self, argument: &'static str, bytes: &[u8]) -> Result<wgpu::Buffer, Error> {
        buffer_size(&self.context.profile.limits, argument, bytes.len() as u64)?;
        filled_buffer(self.context.device(), argument, Self::USAGE, bytes)
    }

    /// Creates a storage buffer of `len` zero bytes.
    pub fn zeros(&self, argument: &'static str, len: u64) -> Result<wgpu::Buffer, Error> {
        Ok(self.context.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some(argument),
            size: buffer_size(&self.context.profile.limits, argument, len)?,
            usage: Self::USAGE,
            mapped_at_creation: false,
        }))
    }

    /// Creates a storage buffer that holds `bytes`, and asks to read it back after the plan has run.
    pub fn upload_and_read_back(
        &mut self,
        argument: &'static str,
        bytes: &[u8],
    ) -> Result<wgpu::Buffer, Error> {
        let buffer = self.upload(argument, bytes)?;
        self.read_back(&buffer, bytes.len());
        Ok(buffer)
    }

    /// Creates a storage buffer for `len` elements of `T`, and asks to read it back after the plan has run.
    pub fn output<T>(&mut self, argument: &'static str, len: u64) -> Result<wgpu::Buffer, Error> {
        let size = len.saturating_mul(size_of::<T>() as u64);
        let buffer = self.zeros(argument, size)?;
        self.read_back(&buffer, size as usize);
        Ok(buffer)
    }

    /// Asks to read back the first `len` bytes of `buffer` after the plan has run. The buffer must come from
    /// [`upload`](Self::upload) or [`zeros`](Self::zeros).
    pub fn read_back(&mut self, buffer: &wgpu::Buffer, len: usize) {
        let staging = self.context.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("upsweep read-back"),
            size: buffer.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.reads.push((staging, buffer.clone(), len));
    }

    /// Submits the plan and the copies to the staging buffers. Returns a future for the mapping of each of those.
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

/// Starts to map `buffer` for reading, and returns a future for the outcome.
fn mapped(buffer: &wgpu::Buffer) -> impl Future<Output = Result<(), Error>> + use<> {
    // The outcome once wgpu has reported it, and the task to wake then.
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
