//! Supports the primitives' host functions, which take and return ordinary Rust slices and need no device from the
//! caller. They all share one device, which is opened on first use.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::threads::lock;
use crate::{Context, Error, Gpu};

#[derive(Clone)]
struct SharedGpu {
    context: Context,
    queue: wgpu::Queue,
    /// Set by wgpu's callback when the device is lost.
    lost: Arc<AtomicBool>,
}

/// Gives `work` the shared device's slot. In a browser wgpu's types are not `Send`, so the slot is thread-local
/// there.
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

/// Returns the device of the host functions. It is opened on first use, and again after it has been lost.
pub async fn shared_gpu() -> Result<(Context, wgpu::Queue), Error> {
    let is_alive = |gpu: &SharedGpu| !gpu.lost.load(Ordering::Relaxed);
    let gpu = match with_shared(|shared| shared.clone().filter(is_alive)) {
        Some(gpu) => gpu,
        None => {
            let opened = open().await?;
            with_shared(|shared| {
                // The lock was free while the device opened, so another caller may have stored one first.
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

/// Defines a blocking function for each signature given. Each waits for the async function of the same name in the
/// calling crate's module `host`.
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
