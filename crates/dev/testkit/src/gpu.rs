//! The tests' [`Gpu`]: a device, helpers for its buffers, and ways to make it plan as other hardware would. Nothing
//! in this file blocks, so it also runs in a browser.

use std::fmt;

use anyhow::{Context as _, Result, anyhow};
use bytemuck::Pod;
use upsweep_kernels::internal::{self, Class, Profile, Stalls, StandIn, Tuning};
use upsweep_kernels::wgpu::util::DeviceExt;
use upsweep_kernels::{Context, Path, Plan, requirements, wgpu};

/// A device, its queue and a context on it. This is the tests' own type, and is separate from the public
/// `upsweep_kernels::Gpu`. Its `with_*` methods reach the library's test hooks.
#[derive(Clone)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The context to give to a primitive.
    pub context: Context,
}

impl Gpu {
    /// The usage of the tests' buffers: storage, copies in both directions, and indirect arguments.
    pub const USAGE: wgpu::BufferUsages = wgpu::BufferUsages::STORAGE
        .union(wgpu::BufferUsages::COPY_SRC)
        .union(wgpu::BufferUsages::COPY_DST)
        .union(wgpu::BufferUsages::INDIRECT);

    /// Creates a new wgpu instance, and returns its fastest adapter.
    pub async fn adapter() -> Result<wgpu::Adapter> {
        let instance = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = wgpu::Instance::new(instance).request_adapter(&options).await;
        adapter.context(
            "there is no GPU adapter; run this through `cargo xtask`, which fetches a software one",
        )
    }

    /// Opens a device on the fastest adapter. For `Path::Portable` it has the default limits, and for `Path::Tuned`
    /// the features and limits that `requirements` asks for. `adjust` may then change its descriptor.
    pub async fn request(
        path: Path,
        adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>),
    ) -> Result<Self> {
        let adapter = Self::adapter().await?;
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if path == Path::Tuned {
            let wanted = requirements(&adapter);
            (descriptor.required_features, descriptor.required_limits) =
                (wanted.features, wanted.limits);
        }
        adjust(&mut descriptor);
        let (device, queue) = adapter.request_device(&descriptor).await?;
        // Some tests allow only tiny bindings, in which the subgroup probe's results would not fit.
        let context = match device.limits().max_storage_buffer_binding_size {
            ..0x4000 => internal::trusting_subgroups(&device),
            _ => Context::probed(&device, &queue).await,
        };
        Ok(Self { device, queue, context })
    }

    /// Returns this device with the context that `change` makes from the present one.
    pub fn with(&self, change: impl FnOnce(&Context) -> Context) -> Self {
        Self { context: change(&self.context), ..self.clone() }
    }

    /// Returns this device with a context in which `adjust` has changed the tuning `T`, such as its tile shapes.
    pub fn with_tuning<T: Tuning>(&self, adjust: impl FnOnce(&mut T)) -> Self {
        self.with(|context| internal::with_tuning(context, adjust))
    }

    /// Returns this device with a context that plans the kernels of `class`. With a `stand_in`, subgroups are
    /// emulated in workgroup memory, so that any subgroup size can be tested on any driver.
    pub fn with_class(&self, class: Class, stand_in: Option<StandIn>) -> Self {
        self.with(|context| internal::with_class(context, class, stand_in))
    }

    /// Returns this device with a context in which one tile in `every` looks late, which forces the look-back to take
    /// its fallback. Also returns a buffer whose first word counts the fallbacks.
    pub fn with_stalls(&self, every: u32) -> (Self, wgpu::Buffer) {
        let counter = self.buffer(&[0u32]);
        let stalls = Stalls { every, counter: counter.clone() };
        (self.with(|context| internal::with_stalls(context, stalls)), counter)
    }

    /// Returns this device twice, with emulated subgroups whose every call returns noise. The first plans for a class
    /// that has one subgroup size and ranks keys with atomics. The second plans for a class that has several sizes
    /// and ranks keys with ballots.
    pub fn with_broken_subgroups(&self) -> [Self; 2] {
        [(Class::Nvidia32KiB, 32), (Class::Intel, 8)]
            .map(|(class, lanes)| self.with_class(class, Some(StandIn { lanes, is_broken: true })))
    }

    /// Returns this device with a context that plans as it would on `backend`.
    pub fn with_backend(&self, backend: wgpu::Backend) -> Self {
        self.with(|context| internal::with_backend(context, backend))
    }

    /// Returns the context's profile, which decides the kernels and tile shapes that a plan takes.
    pub fn profile(&self) -> &Profile {
        internal::profile_of(&self.context)
    }

    /// Creates a buffer that holds `data`.
    pub fn buffer<T: Pod>(&self, data: &[T]) -> wgpu::Buffer {
        let (contents, usage) = (bytemuck::cast_slice(data), Self::USAGE);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// Creates a buffer of `size` zero bytes.
    pub fn blank(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Gives `record` a new command encoder, and submits it.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Submits `plan`.
    pub fn run(&self, plan: &Plan) {
        self.submit(|encoder| plan.record(encoder));
    }

    /// Submits `plans` in one compute pass.
    pub fn run_all(&self, plans: &[&Plan]) {
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            plans.iter().for_each(|plan| plan.record_in(&mut pass));
        });
    }

    /// Returns the first `size` bytes of `buffer` as elements, once all submitted work is done.
    pub async fn download<T: Pod>(&self, buffer: &wgpu::Buffer, size: u64) -> Result<Vec<T>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let staging = self.blank(size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size));
        // Tests share devices, so another thread's poll may be the one that runs the callback.
        let (sender, receiver) = futures_channel::oneshot::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        #[cfg(not(target_family = "wasm"))]
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        receiver.await??;
        let bytes = staging.get_mapped_range(..).map_err(|error| anyhow!("{error}"))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} path", self.context.path())
    }
}
