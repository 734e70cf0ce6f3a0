//! Devices for tests.

use std::fmt;
use std::sync::LazyLock;

use bytemuck::Pod;
use upsweep_kernels::internal::{self, Profile, Stalls, StandIn, Tuning};
use upsweep_kernels::wgpu::util::DeviceExt;
use upsweep_kernels::{Context, Path, Plan, requirements, wgpu};

/// A device, its queue and a context on it.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub context: Context,
}

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
});

/// The adapter that the tests run on.
pub fn adapter() -> Option<wgpu::Adapter> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    pollster::block_on(INSTANCE.request_adapter(&options)).ok()
}

/// A shared device with default limits and no features.
pub fn portable() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Portable, |_| {}));
    &GPU
}

/// A shared device with all that [`requirements`] asks for.
pub fn tuned() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open(Path::Tuned, |_| {}));
    &GPU
}

/// [`portable`] and [`tuned`].
pub fn both_paths() -> [&'static Gpu; 2] {
    [portable(), tuned()]
}

impl Gpu {
    /// A new device on `path`, after `adjust` has changed its descriptor. Limits lowered this way
    /// are enforced by wgpu.
    pub fn open(path: Path, adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Self {
        let gpu = Self::request(path, adjust);
        assert_eq!(
            gpu.context.path(),
            path,
            "{:?} cannot take this path",
            gpu.device.adapter_info()
        );
        gpu
    }

    /// Like [`open`](Self::open), but on the portable path where the adapter cannot take `path`.
    pub fn request(path: Path, adjust: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Self {
        let adapter = adapter().expect("no GPU adapter; `cargo xtask test` fetches a software one");
        let mut descriptor = wgpu::DeviceDescriptor::default();
        if path == Path::Tuned {
            let wanted = requirements(&adapter);
            (descriptor.required_features, descriptor.required_limits) =
                (wanted.features, wanted.limits);
        }
        adjust(&mut descriptor);
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).expect("a device");
        // The probe's own results do not fit the tiny bindings of some tests.
        let context = match device.limits().max_storage_buffer_binding_size {
            ..0x4000 => Context::new(&device),
            _ => pollster::block_on(Context::probed(&device, &queue)),
        };
        Self { context: internal::strict(&context), device, queue }
    }

    /// A new device on the same path, with changed limits.
    pub fn with_limits(&self, adjust: impl FnOnce(&mut wgpu::Limits)) -> Self {
        Self::open(self.context.path(), |descriptor| adjust(&mut descriptor.required_limits))
    }

    /// The same device with other tile shapes.
    pub fn with_tuning(&self, adjust: impl FnOnce(&mut Tuning)) -> Self {
        let mut tuning = self.profile().tuning;
        adjust(&mut tuning);
        Self { context: internal::with_tuning(&self.context, tuning), ..self.clone() }
    }

    /// The same device with every `every`-th tile late, and a buffer that counts the fallbacks.
    pub fn with_stalls(&self, every: u32) -> (Self, wgpu::Buffer) {
        let counter = self.buffer(&[0u32]);
        let context =
            internal::with_stalls(&self.context, Stalls { every, counter: counter.clone() });
        (Self { context, ..self.clone() }, counter)
    }

    /// The same device with subgroups that answer with noise, as a row of the tuning table with one
    /// size and ranks by atomics, and as one with several sizes and ranks by ballots.
    pub fn with_broken_subgroups(&self) -> [Self; 2] {
        ["nvidia, 32 KiB", "intel"].map(|name| {
            let row = Profile::all().into_iter().find(|row| row.name == name).expect("a row");
            let stand_in = StandIn { lanes: row.min_lanes, is_broken: true };
            Self { context: internal::with_stand_in(&self.context, &row, stand_in), ..self.clone() }
        })
    }

    /// The same device, planning as it would on `backend`.
    pub fn with_backend(&self, backend: wgpu::Backend) -> Self {
        Self { context: internal::with_backend(&self.context, backend), ..self.clone() }
    }

    /// What shapes the kernels here.
    pub fn profile(&self) -> &Profile {
        internal::profile_of(&self.context)
    }

    /// A buffer for storage, copies and indirect arguments that holds `data`.
    pub fn buffer<T: Pod>(&self, data: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(data),
            usage: wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST
                | wgpu::BufferUsages::INDIRECT,
        })
    }

    /// Submits what `record` records.
    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Submits `plan`.
    pub fn run(&self, plan: &Plan) {
        self.submit(|encoder| plan.record(encoder));
    }

    /// The whole of `buffer`, once all submitted work is done.
    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        if buffer.size() == 0 {
            return Vec::new();
        }
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffer.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size()));
        // Another thread's poll may be the one that runs the callback.
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| {
            sender.send(result).expect("a reader")
        });
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("a live device");
        receiver.recv().expect("a callback").expect("a mapping");
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).expect("a mapped buffer"))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} path", self.context.path())
    }
}
