//! Turns a count on the GPU into the arguments of an indirect dispatch, with one thread of `dispatcher/arguments.wgsl`.

use upsweep_kernels::internal::shaders::dispatcher;
use upsweep_kernels::internal::slicing::{fold, workgroups};
use upsweep_kernels::internal::{Counted, Planner, Range, Recipe, Variant, length, profile_of};
use upsweep_kernels::{Context, Count, Error, Operand, Operation, Plan, Slice, params, wgpu};

params! {
    struct ArgumentsParams {
        count: Counted,
        elements_per_workgroup: u32,
        /// The number of workgroups for a count of zero.
        fewest_workgroups: u32,
        /// The device's limit on the workgroups in one dimension.
        max_workgroups: u32,
        /// 1 if a grid of several rows must have rows of `max_workgroups`, as DX12 needs; see `workgroup_index.wgsl`.
        fills_rows: u32,
        arguments: Range,
    }
}

pub(crate) fn variant() -> Variant {
    Variant::new(dispatcher::ARGUMENTS, "ups_write_arguments").params::<ArgumentsParams>()
}

/// Returns the arguments of an indirect dispatch that covers `count` elements, and has at least one workgroup. The
/// workgroups for the count's limit must fit one dimension, so the first word is their number.
pub(crate) fn live_grid(
    planner: &mut Planner<'_>,
    count: Counted,
    elements_per_workgroup: u32,
) -> Result<Range, Error> {
    let params = ArgumentsParams {
        count,
        elements_per_workgroup,
        fewest_workgroups: 1,
        max_workgroups: planner.profile().max_workgroups(),
        fills_rows: 0,
        arguments: planner.private(3),
    };
    planner.dispatch(variant(), 1, &params)?;
    Ok(params.arguments)
}

/// Turns a count into the arguments of `dispatch_workgroups_indirect`, for your own kernel.
///
/// An indirect dispatch past the workgroup limit is silently dropped, so the workgroups are folded
/// into a 2-D grid, and [`Dispatcher::WGSL`] unfolds them. The grid may have a few workgroups to
/// spare, so your kernel must compare its element's index with the count.
///
/// DX12 gives an indirect dispatch a `num_workgroups` of zero if the instance lacks
/// `VALIDATION_INDIRECT_CALL`. So on DX12 every row of a folded grid has the full 65,535 workgroups, and up to a row
/// may be spare. The unfolded index is then still right, unless the device's workgroup limit was lowered.
///
/// ```
/// use upsweep_scan::{Count, Dispatcher, Error, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let (count, arguments) = (gpu.upload(&[1000u32])?, gpu.zeros::<u32>(3)?);
/// let dispatcher = Dispatcher::new(&gpu)?;
/// gpu.run(&dispatcher.arguments(Count::gpu(count.buffer(), 0), 64, &arguments).plan()?);
/// assert_eq!(gpu.read_blocking(&arguments)?, [16, 1, 1]);
///
/// // 100,000 workgroups are too many for one row of the grid.
/// gpu.run(&dispatcher.arguments(Count::fixed(64 * 100_000), 64, &arguments).plan()?);
/// let grid = gpu.read_blocking(&arguments)?;
/// assert!(grid[0] * grid[1] >= 100_000);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dispatcher {
    context: Context,
}

impl Dispatcher {
    /// WGSL that defines `fn upsweep_workgroup_index(id: vec3u, grid: vec3u) -> u32`, which takes the builtins
    /// `workgroup_id` and `num_workgroups` and returns the workgroup's linear index. Put it in front of your kernel's
    /// source.
    pub const WGSL: &'static str = dispatcher::WORKGROUP_INDEX.source;

    /// Makes a dispatcher.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Writes three `u32` to `arguments`, for enough workgroups to cover `count` elements.
    pub fn arguments<'a>(
        &'a self,
        count: impl Into<Count<'a>>,
        elements_per_workgroup: u32,
        arguments: impl Operand<'a, u32>,
    ) -> Arguments<'a> {
        Arguments {
            context: &self.context,
            count: count.into(),
            elements_per_workgroup,
            arguments: arguments.into_slice(),
            limit: Planner::MAX_LEN,
            label: None,
        }
    }
}

/// The builder of dispatch arguments, which [`Dispatcher::arguments`] returns. Its plan needs no scratch.
#[derive(Clone, Debug)]
#[must_use]
pub struct Arguments<'a> {
    context: &'a Context,
    count: Count<'a>,
    elements_per_workgroup: u32,
    arguments: Slice<'a>,
    limit: u64,
    label: Option<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Names the plan's pass, or its debug group within your pass, in profilers and debuggers.
    pub fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }
}

impl Arguments<'_> {
    /// Clamps the count to `elements`, such as the capacity of your arrays.
    pub fn limit(self, elements: impl TryInto<u64>) -> Self {
        Self { limit: length(elements).min(Planner::MAX_LEN), ..self }
    }

    /// Checks the arguments, compiles the kernel on first use, and binds the buffers.
    ///
    /// # Errors
    /// Fails, naming the argument, if a buffer is unsuitable or `elements_per_workgroup` is zero. Fails with
    /// [`Error::Limit`] if the largest possible count needs more workgroups than a 2-D grid holds.
    pub fn plan(&self) -> Result<Plan, Error> {
        self.recipe().plan()
    }

    #[doc(hidden)]
    pub fn internal_planner(&self) -> Result<Planner<'_>, Error> {
        self.recipe().planner()
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep dispatch arguments");
        let Self { elements_per_workgroup, .. } = *self;
        if elements_per_workgroup == 0 {
            let reason = "it is zero: make it at least 1".into();
            return Err(Error::InvalidArgument { argument: "elements_per_workgroup", reason });
        }
        let count = planner.count_of_groups(Some(self.count), "limit", self.limit, &[])?;
        let max_workgroups = planner.profile().max_workgroups();
        let most = workgroups(count.limit.into(), elements_per_workgroup)?;
        fold(most, max_workgroups).map_err(|_| Error::Limit {
            argument: "limit",
            limit: "max_compute_workgroups_per_dimension",
            needed: u64::from((most - 1).isqrt() + 1),
            available: max_workgroups.into(),
        })?;
        let arguments = planner.result("arguments", Some(self.arguments), 4, 3)?;
        let params = ArgumentsParams {
            count,
            elements_per_workgroup,
            fewest_workgroups: 0,
            max_workgroups,
            fills_rows: (planner.profile().backend == wgpu::Backend::Dx12).into(),
            arguments,
        };
        planner.dispatch(variant(), 1, &params)?;
        Ok(planner)
    }
}

impl Operation for Arguments<'_> {
    fn recipe(&self) -> Recipe<'_> {
        Recipe::new(self.context, |context| self.lay_out(context)).labelled(self.label)
    }
}
