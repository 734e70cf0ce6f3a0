//! Turns wgpu's errors into `Result`s.
//!
//! wgpu does not return errors from its calls. It reports them to the innermost error scope of the device, or else
//! to a handler that panics by default. So every call that may fail is made inside the scopes of this module.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use crate::Error;
use crate::error::refused;

/// An open error scope for each of wgpu's three kinds of error.
pub(crate) struct Scopes([wgpu::ErrorScopeGuard; 3]);

impl Scopes {
    /// Opens the scopes.
    pub(crate) fn push(device: &wgpu::Device) -> Self {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let mut scopes =
            [Validation, Internal, OutOfMemory].map(|kind| device.push_error_scope(kind));
        // wgpu wants scopes popped in reverse order. Stored reversed, they keep that order when a panic drops them.
        scopes.reverse();
        Self(scopes)
    }

    /// Closes the scopes at once. The future gives the error that wgpu reported inside them, if there was one.
    pub(crate) fn pop(self) -> impl Future<Output = Result<(), Error>> + use<> {
        let [memory, internal, invalid] = self.0.map(wgpu::ErrorScopeGuard::pop);
        async move {
            // A failed allocation makes every later use of its buffer invalid, so report it ahead of those errors.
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

/// Runs `work`, and returns the error that wgpu reported meanwhile, or else the result of `work`.
///
/// Native wgpu reports errors at once, so this does not wait. A browser reports them only later, so there they are
/// left to the application's own error scopes and handler.
pub(crate) fn checked<T>(
    device: &wgpu::Device,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    if cfg!(target_family = "wasm") {
        return work();
    }
    let scopes = Scopes::push(device);
    let (result, reported) = (work(), scopes.pop());
    match pin!(reported).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(Err(error)) => Err(error),
        _ => result,
    }
}

/// Raises a validation error that carries `message`, for the device's error scopes and handler to receive. It does
/// so by creating an invalid buffer with `message` as its label, which leaves every encoder valid.
pub(crate) fn raise(device: &wgpu::Device, message: &str) {
    let (label, usage) = (Some(message), wgpu::BufferUsages::empty());
    drop(device.create_buffer(&wgpu::BufferDescriptor {
        label,
        size: 0,
        usage,
        mapped_at_creation: false,
    }));
}

/// Fails if `queue` belongs to another device. Using such a queue would report an error to that other device,
/// outside the scopes of this one, and the default handler would panic.
pub(crate) fn check_queue(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), Error> {
    if is_queue_of(device, queue) {
        return Ok(());
    }
    let reason = "it belongs to another device: give the queue that came with this one".into();
    Err(Error::InvalidArgument { argument: "queue", reason })
}

/// Asks wgpu-core whether the queue is the device's. A backend without wgpu-core is trusted.
#[cfg(all(not(feature = "wgpu-30"), not(target_family = "wasm")))]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    use wgpu::wgc::resource::ParentDevice;
    let both = device.as_core().zip(queue.as_core());
    both.is_none_or(|(device, queue)| queue.same_device(&device).is_ok())
}

/// Compares the queue with that of the browser's device. Any other backend is trusted.
#[cfg(all(not(feature = "wgpu-30"), target_family = "wasm"))]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    #[cfg(target_os = "unknown")]
    if let Some((device, queue)) = device.as_webgpu().zip(queue.as_webgpu()) {
        return device.queue() == *queue;
    }
    let _ = (device, queue);
    true
}

/// wgpu 30 cannot be asked whose a queue is, so this writes no bytes to a new buffer of the device through it. Another
/// device's queue reports that to its own error handler, which panics by default.
///
/// This must not use `write_buffer_with`. wgpu-core looks the buffer up in the queue's device before it compares the
/// devices there, and so writes out of bounds.
#[cfg(feature = "wgpu-30")]
fn is_queue_of(device: &wgpu::Device, queue: &wgpu::Queue) -> bool {
    // A lost device makes no buffer. Accept its queue, so that a later call reports the loss.
    let usage = wgpu::BufferUsages::COPY_DST;
    let Ok(own) = crate::buffers::filled_buffer(device, "upsweep", usage, &[]) else { return true };
    let write = || queue.write_buffer(&own, 0, &[]);
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(write)).is_ok()
}
