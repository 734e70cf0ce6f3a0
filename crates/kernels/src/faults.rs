//! Turns wgpu's out-of-band errors into values.

use std::pin::pin;
use std::task::{self, Poll, Waker};

use crate::Error;

/// Runs `work` inside error scopes. The future gives the first error that wgpu reported.
pub(crate) fn scoped<T, W: FnOnce() -> T>(
    device: &wgpu::Device,
    work: W,
) -> (T, impl Future<Output = Result<(), Error>> + use<T, W>) {
    let invalid = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
    let memory = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let result = work();
    let (memory, internal, invalid) = (memory.pop(), internal.pop(), invalid.pop());
    let verdict = async move {
        // A failed allocation makes every later use of the buffer invalid, so it is the cause.
        if memory.await.is_some() {
            return Err(Error::OutOfMemory);
        }
        let error = match internal.await {
            Some(error) => Some(error),
            None => invalid.await,
        };
        error.map_or(Ok(()), |error| Err(refused(error)))
    };
    (result, verdict)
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
    let (result, verdict) = scoped(device, work);
    match pin!(verdict).poll(&mut task::Context::from_waker(Waker::noop())) {
        Poll::Ready(Err(error)) => Err(error),
        _ => result,
    }
}

pub(crate) fn refused(reason: impl ToString) -> Error {
    Error::Device { reason: reason.to_string().trim().to_owned() }
}
