//! Turns wgpu's out-of-band errors into values.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use crate::Error;

/// An error scope for each kind of error.
pub(crate) struct Scopes([wgpu::ErrorScopeGuard; 3]);

impl Scopes {
    pub(crate) fn push(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let mut scopes =
            [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
        // wgpu wants them popped in reverse, also when a panic drops them.
        scopes.reverse();
        Self(scopes)
    }

    /// The future gives the first error that wgpu reported within them.
    pub(crate) fn pop(self) -> impl Future<Output = Result<(), Error>> + use<> {
        let [memory, internal, invalid] = self.0.map(wgpu::ErrorScopeGuard::pop);
        async move {
            // A failed allocation makes every later use of the buffer invalid, so it is the cause.
            if memory.await.is_some() {
                return Err(Error::OutOfMemory);
            }
            let error = match internal.await {
                Some(error) => Some(error),
                None => invalid.await,
            };
            error.map_or(Ok(()), |error| Err(refused(error)))
        }
    }
}

/// Runs `work` and returns wgpu's error, if any. Browsers report errors only later, so there they
/// are left to the caller's own error scopes and handler.
pub(crate) fn checked<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    if cfg!(target_family = "wasm") {
        return work();
    }
    let scopes = Scopes::push(device);
    let (result, verdict) = (work(), scopes.pop());
    match pin!(verdict).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(Err(error)) => Err(error),
        _ => result,
    }
}

/// Raises a validation error that carries `message`, for the device's scopes and handler. It spoils no encoder.
pub(crate) fn raise(device: &wgpu::Device, message: &str) {
    let (label, usage) = (Some(message), wgpu::BufferUsages::empty());
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label,
        size: 0,
        usage,
        mapped_at_creation: false,
    }));
}

pub(crate) fn refused(reason: impl ToString) -> Error {
    Error::Device { reason: reason.to_string().trim().to_owned() }
}

/// Another device's queue would report to that device's handler, which panics by default.
pub(crate) fn check_queue(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Error> {
    if is_queue_of(device, queue) {
        return Ok(());
    }
    let reason = "it is another device's: give the one that came with this device".into();
    Err(Error::InvalidArgument { argument: "queue", reason })
}

#[cfg(all(not(feature = "wgpu-30"), not(target_family = "wasm")))]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    use wgpu::wgc::resource::ParentDevice;
    let both = device.as_core().zip(queue.as_core());
    both.is_none_or(|(device, queue)| queue.same_device(&device).is_ok())
}

#[cfg(all(not(feature = "wgpu-30"), target_family = "wasm"))]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    #[cfg(target_os = "unknown")]
    if let Some((device, queue)) = device.as_webgpu().zip(queue.as_webgpu()) {
        return device.queue() == *queue;
    }
    let _ = (device, queue);
    true
}

/// wgpu 30 tells only by refusing to write to one of the device's buffers.
#[cfg(feature = "wgpu-30")]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    let usage = wgpu::BufferUsages::COPY_DST;
    let own = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    let write = || {
        wgpu::BufferSize::new(4).and_then(|size| queue.write_buffer_with(&own, 0, size)).is_some()
    };
    // A lost device refuses too, and says so later.
    let is_lost = || crate::plan::filled_buffer(device, "upsweep", usage, &[0; 4]).is_err();
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(write))
        .is_ok_and(|has_written| has_written || is_lost())
}
