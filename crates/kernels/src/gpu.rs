//! A device with its queue, for programs that do not set wgpu up themselves.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::device_errors::check_queue;
use crate::{Array, Context, Error, Plan, requirements};

/// A device, its queue and a probed [`Context`], with the few helpers that a small program needs: it uploads
/// data, submits a plan and reads the result back. Every primitive takes a `&Gpu` in place of a device.
///
/// An application that already has a device can pass that to the primitives directly, or wrap it with
/// [`Gpu::new`].
///
/// ```
/// use upsweep_kernels::{Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let numbers = gpu.upload(&[3u32, 1, 2])?;
/// assert_eq!(gpu.read_blocking(&numbers)?, [3, 1, 2]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) context: Context,
    queue: wgpu::Queue,
}

impl Gpu {
    /// Opens a new device on the fastest adapter, with the features and limits that [`requirements`] asks for.
    /// wgpu's variables, such as `WGPU_BACKEND` and `WGPU_POWER_PREF`, can choose another adapter.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if there is no adapter, or if it gives no device.
    pub async fn open() -> Result<Self, Error> {
        let (device, queue) =
            request_device().await.map_err(|reason| Error::NoDevice { reason })?;
        Self::new(&device, &queue).await
    }

    /// Calls [`open`](Self::open) and waits for it.
    ///
    /// # Errors
    /// [`Error::NoDevice`] if there is no adapter, or if it gives no device.
    #[cfg(not(target_family = "wasm"))]
    pub fn open_blocking() -> Result<Self, Error> {
        pollster::block_on(Self::open())
    }

    /// Wraps a device of your own, after [probing](Context::probed) it.
    ///
    /// # Errors
    /// Fails if `queue` belongs to another device.
    pub async fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, Error> {
        check_queue(device, queue)?;
        Ok(Self { context: Context::probed(device, queue).await, queue: queue.clone() })
    }

    /// Returns the same device with a context that takes the portable path.
    #[must_use]
    pub fn portable(&self) -> Self {
        Self { context: Context::portable(self.device()), queue: self.queue.clone() }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        self.context.device()
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The context, which knows the device's path and holds its compiled kernels.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Makes an array that holds a copy of `data`.
    ///
    /// # Errors
    /// Fails wherever [`Array::upload`] does.
    pub fn upload<T: NoUninit>(&self, data: &[T]) -> Result<Array<T>, Error> {
        Array::upload(self, data)
    }

    /// Makes an array of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// Fails wherever [`Array::zeros`] does.
    pub fn zeros<T: Zeroable + 'static>(&self, len: usize) -> Result<Array<T>, Error> {
        Array::zeros(self, len)
    }

    /// Makes an array with room for `len` elements, and a count on the GPU that starts at zero.
    ///
    /// # Errors
    /// Fails wherever [`Array::with_capacity`] does.
    pub fn with_capacity<T: Zeroable + 'static>(&self, len: usize) -> Result<Array<T>, Error> {
        Array::with_capacity(self, len)
    }

    /// Records `plan` in an encoder of its own and submits it, without waiting for the GPU.
    pub fn run(&self, plan: &Plan) {
        let mut encoder = self.device().create_command_encoder(&Default::default());
        plan.record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Returns the live elements of `array`, as they are after all the work that has been submitted.
    ///
    /// # Errors
    /// Fails if the array belongs to another device, or if the device is lost.
    pub async fn read<T: Pod>(&self, array: &Array<T>) -> Result<Vec<T>, Error> {
        array.read(self, &self.queue).await
    }

    /// Calls [`read`](Self::read) and waits for it.
    ///
    /// # Errors
    /// Fails if the array belongs to another device, or if the device is lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_blocking<T: Pod>(&self, array: &Array<T>) -> Result<Vec<T>, Error> {
        pollster::block_on(self.read(array))
    }
}

impl From<&Gpu> for Context {
    fn from(gpu: &Gpu) -> Self {
        gpu.context.clone()
    }
}

/// Opens a device on the best adapter. The error says why there is none.
async fn request_device() -> Result<(wgpu::Device, wgpu::Queue), String> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err("wgpu has no backend: turn on the feature `backends`".into());
    }
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let power_preference =
        wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = instance.request_adapter(&options).await.map_err(|error| error.to_string())?;
    let wanted = requirements(&adapter);
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("upsweep"),
        required_features: wanted.features,
        required_limits: wanted.limits,
        ..Default::default()
    };
    adapter.request_device(&descriptor).await.map_err(|error| error.to_string())
}
