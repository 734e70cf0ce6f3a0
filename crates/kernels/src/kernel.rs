//! `Kernel`: a compute shader of the caller's own, as an operation like any other.
//!
//! The shader is compiled as it is written, with wgpu's runtime checks, so it knows nothing of the planner's offsets and
//! parameters. Its operands must therefore start at aligned offsets, and a count that it reads is first copied to a
//! buffer of its own.

use std::sync::Arc;

use naga::valid::{Capabilities, GlobalUse};
use naga::{AddressSpace, ArraySize, Module, ShaderStage, StorageAccess, TypeInner};

use crate::count::CountSource;
use crate::plan::{OutputCount, Planner, ProducedCount, Recipe, plan_async};
use crate::range::{Counted, Range};
use crate::shader::{UserCode, Variant};
use crate::slice::{Buffer, element_of};
use crate::wgsl::{Composed, Survey, tokens};
use crate::{Context, Count, Error, IntoSlice, Operation, Plan, Slice};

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

/// A buffer that a kernel uses.
#[derive(Clone, Debug)]
struct Resource {
    name: String,
    binding: u32,
    is_uniform: bool,
    is_writable: bool,
    /// Whether the entry point loads from the buffer.
    is_read: bool,
    /// The fewest bytes that may be bound.
    least_size: u64,
    /// The distance between elements, if the variable is an array without a length.
    stride: Option<u64>,
}

impl Kernel {
    /// Checks `wgsl`, which has a compute entry point called `entry`. It is compiled when it is first planned. `context`
    /// is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the WGSL is not valid or has no such entry point,
    /// if the entry point uses a resource that is not a buffer in group 0, or if its workgroup size is an `override`.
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
    /// With a count on the GPU, such as an [array's](crate::Array::count), the dispatch is indirect. Its workgroups must
    /// fit one dimension of the grid. A count that has no capacity is clamped to that.
    pub fn threads<'a>(&'a self, count: impl Into<Count<'a>>) -> Dispatch<'a> {
        Dispatch { kernel: self, grid: Grid::Threads(count.into()), bound: Vec::new(), label: None }
    }

    /// Describes a dispatch with these numbers of workgroups in x, y and z.
    pub fn workgroups(&self, grid: [u32; 3]) -> Dispatch<'_> {
        Dispatch { kernel: self, grid: Grid::Workgroups(grid), bound: Vec::new(), label: None }
    }
}

impl Kernel {
    /// Returns the bytes in which the length of a plain slice for the variable `name` counts, if the kernel uses it.
    #[doc(hidden)]
    pub fn internal_element_size(&self, name: &str) -> Option<u64> {
        self.resources.iter().find(|it| it.name == name).map(|it| it.stride.unwrap_or(it.least_size))
    }
}

impl Resource {
    /// Describes `variable`, unless it is not a buffer in group 0.
    fn of(module: &Module, variable: &naga::GlobalVariable, uses: GlobalUse) -> Option<Self> {
        let is_writable = match variable.space {
            AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
            AddressSpace::Uniform => false,
            _ => return None,
        };
        let ty = &module.types[variable.ty].inner;
        Some(Self {
            name: variable.name.clone()?,
            binding: variable.binding.as_ref().filter(|it| it.group == 0)?.binding,
            is_uniform: variable.space == AddressSpace::Uniform,
            is_writable,
            is_read: uses.contains(GlobalUse::READ),
            least_size: ty.size(module.to_ctx()).into(),
            stride: match *ty {
                TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => Some(stride.into()),
                _ => None,
            },
        })
    }

    fn refusal(&self, reason: impl std::fmt::Display) -> Error {
        Error::InvalidArgument { argument: "binding", reason: format!("`{}` {reason}", self.name) }
    }

    /// Checks `slice` as the memory of this resource. If `is_output`, the kernel replaces what the slice held.
    fn checked(
        &self,
        planner: &mut Planner<'_>,
        slice: Slice<'_>,
        is_output: bool,
    ) -> Result<Range, Error> {
        let declared = self.stride.unwrap_or(self.least_size);
        let element = element_of(slice);
        let size = element.map_or(declared, |it| it.size as u64);
        // WGSL has no type for bytes or for a packed `[f32; 3]`, so a kernel reads those as single words.
        let is_in_words =
            declared == 4 && element.is_some_and(|it| it.format.is_none_or(|it| it.bits < 32));
        if self.stride.is_some() && size != declared && !is_in_words {
            return Err(self.refusal(format!(
                "has elements of {declared} bytes, but its array's have {size}: make them agree"
            )));
        }
        if is_output && !self.is_writable {
            return Err(
                self.refusal("is given as an output: declare it `var<storage, read_write>`")
            );
        }
        let range = match self.is_writable {
            true if is_output => planner.output("binding", slice, size, slice.len()),
            true => planner.in_place("binding", slice, size, slice.len()),
            false => planner.input("binding", slice, size, slice.len()),
        };
        let range = range.and_then(|it| planner.check_fits(it).map(|()| it));
        let range = range.map_err(|error| self.refusal(format!("cannot be bound: {error}")))?;
        if let Some(operand) = planner.layout.operands.last_mut() {
            operand.read &= self.is_read;
        }

        let limits = &planner.profile().limits;
        let alignment = match self.is_uniform {
            true => limits.min_uniform_buffer_offset_alignment,
            false => limits.min_storage_buffer_offset_alignment,
        };
        let lacks_usage = matches!(slice.buffer, Buffer::Wgpu(it) if !it.usage().contains(wgpu::BufferUsages::UNIFORM));
        if !slice.offset().is_multiple_of(alignment.into()) {
            Err(self.refusal(format!(
                "starts at byte {}: use a multiple of {alignment}",
                slice.offset()
            )))
        } else if self.is_uniform && lacks_usage {
            Err(self.refusal("is a uniform: create its buffer with `BufferUsages::UNIFORM` too"))
        } else if range.size() < self.least_size {
            // WebGPU cannot bind less than one element, so an empty array is bound to a buffer that nothing reads.
            match range.size() == 0 && self.stride.is_some() {
                true => Ok(planner.private(self.least_size / 4)),
                false => Err(self.refusal(format!(
                    "has {} bytes: give it at least {}",
                    range.size(),
                    self.least_size
                ))),
            }
        } else {
            Ok(if self.is_uniform {
                range.part(0, self.least_size.next_multiple_of(4))
            } else {
                range
            })
        }
    }

    /// Fails unless this resource is a single word, which is writable exactly if `is_writable`.
    fn check_word(&self, is_writable: bool) -> Result<(), Error> {
        if (self.least_size, self.stride, self.is_writable) == (4, None, is_writable) {
            return Ok(());
        }
        Err(self.refusal(match is_writable {
            true => {
                "is given as a counter: declare it `var<storage, read_write>`, as an `atomic<u32>`"
            }
            false => "is given a count: declare it `var<uniform>`, as a `u32`",
        }))
    }
}

#[derive(Clone, Copy, Debug)]
enum Grid<'a> {
    Threads(Count<'a>),
    Workgroups([u32; 3]),
}

/// What the caller has given for one name.
#[derive(Clone, Copy, Debug)]
enum Bound<'a> {
    Memory(Slice<'a>),
    Output(Slice<'a>),
    Count(Count<'a>),
    /// An output, and the name of the counter that gives out its places.
    Appended(Slice<'a>, &'a str),
}

/// The builder of one dispatch of a [`Kernel`]. Give it an operand for each buffer that the entry point uses.
///
/// An operand must start at a multiple of the device's alignment for bindings. The length of a [`Slice`] counts elements
/// of the WGSL array that it is bound to, and an [`Array`](crate::Array) must have elements of that size.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dispatch<'a> {
    kernel: &'a Kernel,
    grid: Grid<'a>,
    bound: Vec<(&'a str, Bound<'a>)>,
    label: Option<&'a str>,
}

impl<'a> Dispatch<'a> {
    fn with(mut self, name: &'a str, bound: Bound<'a>) -> Self {
        self.bound.push((name, bound));
        self
    }

    /// Binds all of `operand` to the variable `name`, to be read or changed in place. An array keeps its count.
    pub fn bind(self, name: &'a str, operand: impl IntoSlice<'a>) -> Self {
        self.with(name, Bound::Memory(operand.into_slice()))
    }

    /// Binds all of `operand` to the variable `name`, which the kernel fills with one element for each of its
    /// [`threads`](Kernel::threads). An array gets their count. With a grid of [`workgroups`](Kernel::workgroups), the
    /// kernel is taken to fill the whole array.
    pub fn output(self, name: &'a str, operand: impl IntoSlice<'a>) -> Self {
        self.with(name, Bound::Output(operand.into_slice()))
    }

    /// Binds `count` to the variable `name`, which is a `var<uniform>` of type `u32`. An array's count is clamped to its
    /// length.
    pub fn bind_count(self, name: &'a str, count: impl Into<Count<'a>>) -> Self {
        self.with(name, Bound::Count(count.into()))
    }

    /// Binds all of `array` to the variable `name`, for a kernel that appends to it. `counter` names an `atomic<u32>` in
    /// storage, which is zero at the start of every run. The kernel takes places from it with `atomicAdd`, and writes
    /// those that are below `arrayLength`. The counter then becomes the array's count, and a sequence reports if it has
    /// overflowed. A dispatch can append to one array.
    pub fn append<T: Copy>(
        self,
        name: &'a str,
        array: &'a crate::Array<T>,
        counter: &'a str,
    ) -> Self {
        self.with(name, Bound::Appended(array.into_slice(), counter))
    }

    /// Names the plan in profilers and debuggers, or the step in a sequence's errors. The default is the name of the entry
    /// point.
    pub fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Checks the operands, compiles the kernel if the device does not have it yet, and creates the bind group.
    ///
    /// # Errors
    /// Fails if a name is unknown, repeated or left out, if an operand does not suit its variable, if there are more
    /// workgroups than the device allows, or if the device refuses the kernel.
    pub fn plan(&self) -> Result<Plan, Error> {
        self.recipe().plan()
    }

    /// Like [`plan`](Self::plan), but waits until a browser has compiled the kernel.
    ///
    /// # Errors
    /// Fails wherever [`plan`](Self::plan) does, and also if the browser refuses the kernel.
    pub async fn plan_async(&self) -> Result<Plan, Error> {
        plan_async(|| self.plan()).await
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep kernel");
        let (threads, grid) = self.checked_grid(&mut planner)?;
        let mut numbered = Vec::new();
        for &(name, bound) in &self.bound {
            let resource = self.resource(name)?;
            let range = match bound {
                Bound::Memory(slice) => resource.checked(&mut planner, slice, false)?,
                Bound::Output(slice) => {
                    let range = resource.checked(&mut planner, slice, true)?;
                    if let Some(threads) = threads {
                        if slice.len() < threads.limit.into()
                            && !matches!(
                                self.grid,
                                Grid::Threads(Count { source: CountSource::Gpu(_), .. })
                            )
                        {
                            let reason = format!(
                                "has a length of {}: make it at least {}, the number of threads",
                                slice.len(),
                                threads.limit
                            );
                            return Err(resource.refusal(reason));
                        }
                        planner.set_count(
                            &[range],
                            Counted { limit: threads.limit.min(slice.len() as u32), ..threads },
                        );
                    }
                    range
                }
                Bound::Count(count) => {
                    resource.check_word(false)?;
                    let count = checked_count(&mut planner, count, Planner::MAX_LEN)?;
                    let word = planner.table(vec![count.limit]);
                    if count.is_on_gpu() {
                        planner.derive_count(count.into(), word)?;
                    }
                    word
                }
                Bound::Appended(slice, counter) => {
                    let counter = self.resource(counter)?;
                    counter.check_word(true)?;
                    if self.bound.iter().filter(|it| matches!(it.1, Bound::Appended(..))).count()
                        > 1
                    {
                        return Err(
                            resource.refusal("is not the only array to append to: keep to one")
                        );
                    }
                    let range = resource.checked(&mut planner, slice, true)?;
                    let produced = ProducedCount {
                        target: ("counter", None),
                        outputs: &[range],
                        capacity: slice.len() as u32,
                        most: u32::MAX,
                        is_clamped: false,
                    };
                    let word = planner.place_produced_count(produced, true)?.word;
                    planner.fill(word, [0; 2])?;
                    numbered.push((counter.binding, word));
                    range
                }
            };
            numbered.push((resource.binding, range));
        }
        for resource in &self.kernel.resources {
            match numbered.iter().filter(|it| it.0 == resource.binding).count() {
                0 => return Err(resource.refusal("is used by the kernel: bind it")),
                1 => {}
                _ => return Err(resource.refusal("is given twice: give it once")),
            }
        }
        planner.dispatch_callers(Variant::callers(self.kernel.code.clone()), grid, numbered)?;
        Ok(planner)
    }

    fn resource(&self, name: &str) -> Result<&'a Resource, Error> {
        let Kernel { entry, resources, .. } = self.kernel;
        resources.iter().find(|it| it.name == name).ok_or_else(|| {
            let names = Vec::from_iter(resources.iter().map(|it| it.name.as_str())).join("`, `");
            let reason =
                format!("`{entry}` uses no buffer called `{name}`: choose among `{names}`");
            Error::InvalidArgument { argument: "binding", reason }
        })
    }

    /// Returns the number of threads, if the caller gave one, and the grid with its indirect arguments, if any.
    fn checked_grid(
        &self,
        planner: &mut Planner<'_>,
    ) -> Result<(Option<Counted>, CheckedGrid), Error> {
        let (most, width) = (planner.profile().max_workgroups(), self.kernel.width);
        let (argument, threads, grid) = match self.grid {
            Grid::Workgroups(grid) => ("workgroups", None, grid),
            Grid::Threads(count) => {
                let threads = checked_count(planner, count, u64::from(most) * u64::from(width))?;
                ("threads", Some(threads), [threads.limit.div_ceil(width), 1, 1])
            }
        };
        let longest = grid.into_iter().max().unwrap_or(0);
        crate::error::within_limit(
            argument,
            "max_compute_workgroups_per_dimension",
            longest.into(),
            most.into(),
        )?;
        let Some(on_gpu) = threads.filter(Counted::is_on_gpu) else {
            return Ok((threads, (grid, None)));
        };
        let arguments = planner.table(vec![0, 1, 1]);
        planner.derive_count(OutputCount::by_rows(on_gpu, width.into(), 1), arguments)?;
        Ok((threads, ([1; 3], Some(arguments))))
    }
}

/// The workgroups in x, y and z, and the words that replace them in an indirect dispatch.
type CheckedGrid = ([u32; 3], Option<Range>);

/// Checks a count that applies to no operand. A word on the GPU has no capacity, and is clamped to `most`.
fn checked_count(planner: &mut Planner<'_>, count: Count<'_>, most: u64) -> Result<Counted, Error> {
    let len = if matches!(count.source, CountSource::Gpu(_)) {
        most.min(Planner::MAX_LEN)
    } else {
        u64::MAX
    };
    planner.count_of_groups(Some(count), "count", len, &[])
}

impl Operation for Dispatch<'_> {
    fn recipe(&self) -> Recipe<'_> {
        let label = self.label.unwrap_or(&self.kernel.entry);
        Recipe::new(&self.kernel.context, |context| self.lay_out(context)).labelled(Some(label))
    }
}
