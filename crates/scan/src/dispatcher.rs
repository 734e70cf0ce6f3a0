//! Indirect dispatch arguments from a count.

use upsweep_kernels::internal::shaders::scan;
use upsweep_kernels::internal::slicing::{fold, workgroups};
use upsweep_kernels::internal::{Counted, Planner, Range, Variant, length, profile_of};
use upsweep_kernels::{Context, Count, Error, Plan, Slice, params, wgpu};

params! {
    struct ArgumentsParams {
        count: Counted,
        elements_per_workgroup: u32,
        max_workgroups: u32,
        /// Whether several rows are all `max_workgroups` long; see `workgroup_index.wgsl`.
        fills_rows: u32,
        arguments: Range,
    }
}

pub(crate) fn variant() -> Variant {
    Variant::new(scan::ARGUMENTS, "ups_write_arguments").params::<ArgumentsParams>()
}

/// Turns a count into the arguments of `dispatch_workgroups_indirect`, for the caller's own kernel.
///
/// An indirect dispatch past the workgroup limit is silently dropped, so the workgroups are folded
/// into a 2-D grid, and [`Dispatcher::WGSL`] unfolds them. The grid may have a few workgroups to
/// spare: the kernel compares its element with the count.
///
/// DX12 gives an indirect dispatch a `num_workgroups` of zero if the instance lacks
/// `VALIDATION_INDIRECT_CALL`. So there a folded grid has rows of the full 65,535, with up to a row to
/// spare, and the index is right all the same unless the device's workgroup limit was lowered.
///
/// ```
/// # use upsweep_scan::{Count, Dispatcher, Slice};
/// # let gpu = upsweep_testkit::portable();
/// let (count, arguments) = (gpu.buffer(&[64 * 100_000u32]), gpu.buffer(&[0u32; 3]));
/// let dispatcher = Dispatcher::new(&gpu.device)?;
/// gpu.run(&dispatcher.arguments(Count::gpu(&count, 0), 64, Slice::new(&arguments, 3)).plan()?);
/// let on_dx12 = gpu.device.adapter_info().backend == upsweep_scan::wgpu::Backend::Dx12;
/// assert_eq!(gpu.read::<u32>(&arguments), [if on_dx12 { 65_535 } else { 50_000 }, 2, 1]);
/// # Ok::<(), upsweep_scan::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dispatcher {
    context: Context,
}

impl Dispatcher {
    /// Defines `fn upsweep_workgroup_index(id: vec3u, grid: vec3u) -> u32`, which takes the builtins
    /// `workgroup_id` and `num_workgroups`. Put it in front of the kernel's source.
    pub const WGSL: &'static str = scan::WORKGROUP_INDEX.source;

    /// A dispatcher on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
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
        arguments: Slice<'a>,
    ) -> Arguments<'a> {
        Arguments {
            context: &self.context,
            count: count.into(),
            elements_per_workgroup,
            arguments,
            limit: Planner::MAX_LEN,
            label: None,
        }
    }
}

/// Dispatch arguments being described; see [`Dispatcher`]. They need no scratch.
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
    /// Names its pass, or its group within the caller's, in profilers and debuggers.
    pub fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }
}

impl Arguments<'_> {
    /// Clamps the count, to the capacity of the caller's arrays for instance.
    pub fn limit(self, elements: impl TryInto<u64>) -> Self {
        Self { limit: length(elements).min(Planner::MAX_LEN), ..self }
    }

    /// Checks the arguments, compiles on first use, and binds.
    ///
    /// # Errors
    /// A wrong argument, by name; or [`Error::Limit`] if the largest count does not fit a 2-D grid.
    pub fn plan(&self) -> Result<Plan, Error> {
        self.internal_planner()?.finish(None)
    }

    #[doc(hidden)]
    pub fn internal_planner(&self) -> Result<Planner<'_>, Error> {
        let mut planner = Planner::new(self.context, "upsweep dispatch arguments");
        let Self { elements_per_workgroup, .. } = *self;
        if elements_per_workgroup == 0 {
            let reason = "it is zero: make it at least 1".into();
            return Err(Error::InvalidArgument { argument: "elements_per_workgroup", reason });
        }
        let count = planner.count(Some(self.count), "limit", self.limit)?;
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
            max_workgroups,
            fills_rows: (planner.profile().backend == wgpu::Backend::Dx12).into(),
            arguments,
        };
        planner.dispatch(variant(), 1, &params)?;
        Ok(planner.labelled(self.label))
    }
}
