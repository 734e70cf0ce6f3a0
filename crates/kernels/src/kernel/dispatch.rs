//! The builder of one dispatch of a caller's own kernel.

use super::Kernel;
use super::resource::Resource;
use crate::count::CountSource;
use crate::plan::{OutputCount, Planner, ProducedCount, Recipe, plan_async};
use crate::range::{Counted, Range};
use crate::shader::Variant;
use crate::{Context, Count, Error, IntoSlice, Operation, Plan, Slice};

/// How the caller has sized a dispatch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Grid<'a> {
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
/// An operand must start at a multiple of the device's alignment for bindings. The length of a [`Slice`] counts
/// elements of the WGSL array that it is bound to, and an [`Array`](crate::Array) must have elements of that size.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dispatch<'a> {
    kernel: &'a Kernel,
    grid: Grid<'a>,
    bound: Vec<(&'a str, Bound<'a>)>,
    label: Option<&'a str>,
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(kernel: &'a Kernel, grid: Grid<'a>) -> Self {
        Self { kernel, grid, bound: Vec::new(), label: None }
    }

    fn with(mut self, name: &'a str, bound: Bound<'a>) -> Self {
        self.bound.push((name, bound));
        self
    }

    /// Binds all of `operand` to the variable `name`, to be read or changed in place. An array keeps its count,
    /// so give one that the kernel fills to [`output`](Self::output) instead.
    pub fn bind(self, name: &'a str, operand: impl IntoSlice<'a>) -> Self {
        self.with(name, Bound::Memory(operand.into_slice()))
    }

    /// Binds all of `operand` to the variable `name`, which the kernel fills with one element for each of its
    /// [`threads`](Kernel::threads). An array gets their count. With a grid of [`workgroups`](Kernel::workgroups), the
    /// kernel is taken to fill the whole array.
    pub fn output(self, name: &'a str, operand: impl IntoSlice<'a>) -> Self {
        self.with(name, Bound::Output(operand.into_slice()))
    }

    /// Binds `count` to the variable `name`, which is a `var<uniform>` of type `u32`. An array's count is clamped to
    /// its length.
    pub fn bind_count(self, name: &'a str, count: impl Into<Count<'a>>) -> Self {
        self.with(name, Bound::Count(count.into()))
    }

    /// Binds all of `array` to the variable `name`, for a kernel that appends to it. `counter` names an `atomic<u32>`
    /// in storage, which is zero at the start of every run. The kernel takes places from it with `atomicAdd`, and
    /// writes those that are below `arrayLength`. The counter then becomes the array's count, and a sequence reports if
    /// it has overflowed. A dispatch can append to one array.
    pub fn append<T: Copy>(
        self,
        name: &'a str,
        array: &'a crate::Array<T>,
        counter: &'a str,
    ) -> Self {
        self.with(name, Bound::Appended(array.into_slice(), counter))
    }

    /// Names the plan in profilers and debuggers, or the step in a sequence's errors. The default is the name of the
    /// entry point.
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
            // WebGPU cannot bind less than one element, so an empty array is bound to a buffer that nothing reads.
            let range =
                if range.size() == 0 { planner.private(resource.least_size / 4) } else { range };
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
