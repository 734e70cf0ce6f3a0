//! `Kernel`: a compute shader of the caller's own, as an operation like any other.
//!
//! The shader is compiled as it is written, with wgpu's runtime checks, so it knows nothing of the planner's offsets
//! and parameters. Its operands must therefore start at aligned offsets, and a count that it reads is first copied to a
//! buffer of its own.

mod dispatch;
mod resource;

use std::sync::Arc;

pub use dispatch::Dispatch;
use dispatch::Grid;
use naga::ShaderStage;
use naga::valid::Capabilities;
use resource::Resource;

use crate::shader::{UserCode, Variant};
use crate::wgsl::{Composed, Survey, tokens};
use crate::{Context, Count, Error};

/// The file that errors in a kernel's WGSL name.
const FILE: &str = "kernel";

/// A compute shader of your own, which can be a step of a [`Sequence`](crate::Sequence) or be planned alone.
///
/// The shader's resources are storage and uniform buffers in `@group(0)`, and are bound by their names. A kernel is for
/// work such as a walk over neighbours. To compute each output from the matching inputs, a transform is shorter.
///
/// ```
/// use upsweep_kernels::{Error, Gpu, Kernel};
///
/// let gpu = Gpu::open_blocking()?;
/// let differences = Kernel::new(&gpu, "
///     @group(0) @binding(0) var<uniform> count: u32;
///     @group(0) @binding(1) var<storage, read> times: array<f32>;
///     @group(0) @binding(2) var<storage, read_write> gaps: array<f32>;
///     @compute @workgroup_size(64)
///     fn main(@builtin(global_invocation_id) id: vec3u) {
///         if id.x < count { gaps[id.x] = times[min(id.x + 1, count - 1)] - times[id.x]; }
///     }", "main")?;
/// let (times, gaps) = (gpu.with_capacity::<f32>(1000)?, gpu.with_capacity::<f32>(1000)?);
/// let dispatch = differences.threads(times.count()).bind_count("count", times.count());
/// let plan = dispatch.bind("times", &times).output("gaps", &gaps).plan()?;
///
/// times.write(gpu.queue(), &[1.0, 3.0, 7.0])?;
/// gpu.run(&plan);
/// assert_eq!(gpu.read_blocking(&gaps)?, [2.0, 4.0, 0.0]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Kernel {
    context: Context,
    entry: String,
    code: Arc<UserCode>,
    /// The workgroup's size in x.
    width: u32,
    /// The buffers that the entry point uses.
    resources: Vec<Resource>,
}

impl Kernel {
    /// Checks `wgsl`, which has a compute entry point called `entry`. It is compiled when it is first planned.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the WGSL is not valid or has no such entry
    /// point, if the entry point uses a resource that is not a buffer in group 0, or if its workgroup size is an
    /// `override`.
    pub fn new(context: impl Into<Context>, wgsl: &str, entry: &str) -> Result<Self, Error> {
        let context = context.into();
        let source = Composed::of_text(FILE, wgsl.strip_prefix('\u{feff}').unwrap_or(wgsl));
        let Survey { module, uses, .. } =
            (context.profile.reader.survey)(&source, Capabilities::all())?;
        let index = module
            .entry_points
            .iter()
            .position(|it| it.name == entry && it.stage == ShaderStage::Compute);
        let words = tokens(&source.source);
        let name_at =
            words.windows(2).find(|it| [it[0].1, it[1].1] == ["fn", entry]).map(|it| it[1].0);
        let (Some(index), Some(name_at)) = (index, name_at) else {
            return Err(source.error_at(
                None,
                format!("define `@compute fn {entry}`, or name another entry point"),
            ));
        };
        if module.entry_points[index].workgroup_size_overrides.is_some() {
            return Err(source.error_at_byte(
                name_at,
                "make the workgroup size a constant, and not an `override`",
            ));
        }
        let used =
            module.global_variables.iter().filter(|it| !uses[index][it.0.index()].is_empty());
        let resources = used.filter(|it| it.1.binding.is_some()).map(|(handle, variable)| {
            Resource::of(&module, variable, uses[index][handle.index()]).ok_or_else(|| {
                let message =
                    "a kernel's resources must be storage or uniform buffers in `@group(0)`";
                source.error_in(module.global_variables.get_span(handle), message)
            })
        });
        let resources = resources.collect::<Result<_, _>>()?;

        let (mut text, mut code) = (source.source.clone(), UserCode::default());
        text.replace_range(name_at..name_at + entry.len(), Variant::CALLERS_ENTRY);
        code.text(FILE, text);
        let width = module.entry_points[index].workgroup_size[0];
        Ok(Self { context, entry: entry.into(), code: Arc::new(code), width, resources })
    }

    /// Describes a dispatch with at least `count` threads along x. The threads come in whole workgroups, so the kernel
    /// must check its index, usually against a [bound count](Dispatch::bind_count).
    ///
    /// With a count on the GPU, such as an [array's](crate::Array::count), the dispatch is indirect. Its workgroups
    /// must fit one dimension of the grid. A count that has no capacity is clamped to that.
    pub fn threads<'a>(&'a self, count: impl Into<Count<'a>>) -> Dispatch<'a> {
        Dispatch::new(self, Grid::Threads(count.into()))
    }

    /// Describes a dispatch with these numbers of workgroups in x, y and z.
    pub fn workgroups(&self, grid: [u32; 3]) -> Dispatch<'_> {
        Dispatch::new(self, Grid::Workgroups(grid))
    }

    /// Returns the bytes in which the length of a plain slice for the variable `name` counts, if the kernel uses it.
    #[doc(hidden)]
    pub fn internal_element_size(&self, name: &str) -> Option<u64> {
        self.resources
            .iter()
            .find(|it| it.name == name)
            .map(|it| it.stride.unwrap_or(it.least_size))
    }
}
