//! [`Inspector`], the entry point for trees on the GPU, and [`Inspection`], the builder of its one operation.

use bytemuck::Pod;
use upsweep_kernels::IntoSlice;
use upsweep_kernels::internal::{Common, Planner, RoundTrip, element_of, in_units_of, profile_of};

use crate::kernels::Walk;
use crate::{Context, Error, Format, Report, Slice, wgpu};

/// Plans inspections of trees on one device.
#[derive(Clone, Debug)]
pub struct Inspector {
    context: Context,
}

impl Inspector {
    /// Makes an inspector for a `&wgpu::Device`, a [`Context`] or a [`&Gpu`](crate::Gpu). Kernels are compiled when
    /// a plan first needs them.
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device's limits are below wgpu's defaults.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Starts an inspection that walks `tree` and writes [`Report::SIZE`] bytes to `report`. Read those bytes back
    /// and decode them with [`Report::from_bytes`]. The length of `tree` is in [blocks](Format::block_size), and
    /// that of `report` in bytes.
    ///
    /// Every run on one device writes the same bytes. Without [`Format::primitives`], the scratch is less than a
    /// sixth of the tree's size, plus padding. The tree must fit one storage binding. [`Inspection::plan`] fails if
    /// it does not, or if any other argument is wrong.
    ///
    /// ```
    /// use upsweep_bvh_stats::{BinaryNode, Error, Format, Gpu, Inspector, Report};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let tree = gpu.upload(&[BinaryNode { lower: [0.0; 3], upper: [1.0; 3], first: 0, count: 4 }])?;
    /// let bytes = gpu.zeros::<u8>(Report::SIZE as usize)?;
    ///
    /// gpu.run(&Inspector::new(&gpu)?.inspect(Format::binary(), &tree, &bytes).plan()?);
    /// let report = Report::from_bytes(&gpu.read_blocking(&bytes)?)?;
    /// assert_eq!(report.leaf_items, 4);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn inspect<'a>(
        &'a self,
        format: Format,
        tree: impl IntoSlice<'a>,
        report: impl IntoSlice<'a>,
    ) -> Inspection<'a> {
        let (tree, report) = (tree.into_slice(), report.into_slice());
        Inspection { context: &self.context, format, tree, report, common: Common::default() }
    }

    /// Uploads `tree`, walks it and reads the report back. Bytes after the last whole block are not part of the
    /// tree.
    ///
    /// # Errors
    /// Fails if `format` is invalid, if the tree is too large for the device, or with [`Error::Device`] if the
    /// device is lost. A faulty tree is not an error: see [`Report::faults`].
    pub async fn inspect_slice<T: Pod>(
        &self,
        queue: &wgpu::Queue,
        format: Format,
        tree: &[T],
    ) -> Result<Report, Error> {
        let prepare = |call: &mut RoundTrip<'_>| {
            // The layout is checked first, because the next line would divide by a node size of zero.
            format.nodes.checked()?;
            let blocks = size_of_val(tree) as u64 / format.block_size();
            let tree = call.upload("tree", bytemuck::cast_slice(tree))?;
            let report = call.output::<u8>("report", Report::SIZE)?;
            self.inspect(format, Slice::new(&tree, blocks), Slice::new(&report, Report::SIZE))
                .plan()
        };
        Report::from_bytes(RoundTrip::run(&self.context, queue, prepare).await?.get(0))
    }
}

/// An inspection that has not been planned yet. [`Inspector::inspect`] makes one.
#[derive(Clone, Copy, Debug)]
#[must_use = "an inspection does nothing until it is planned and recorded"]
pub struct Inspection<'a> {
    context: &'a Context,
    format: Format,
    tree: Slice<'a>,
    report: Slice<'a>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Inspection<'a>);

impl<'a> Inspection<'a> {
    upsweep_kernels::plan_methods!(
        /// An inspection counts the tree's [blocks](Format::block_size), such as those that a builder has filled.
        /// The tree ends at the count, so a child past it is a fault. The whole report is always written.
        'a,
        context
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, nodes) =
            (Planner::new(context, "upsweep bvh stats"), self.format.nodes.checked()?);
        // An array of nodes keeps its count. Any other array is taken as bytes.
        let size = self.format.block_size();
        let is_of_nodes = element_of(self.tree).is_some_and(|it| it.size as u64 == size);
        let tree = if is_of_nodes { self.tree } else { in_units_of(8 * size, self.tree) };
        let count = planner.count(self.common.count, "tree", &[tree])?;
        let tree = planner.input("tree", tree, size, count.limit.into())?;
        let report = planner.record_result("report", Some(self.report), 1, Report::SIZE)?;
        planner.run(Walk { format: self.format, nodes, tree, count, report })?;
        Ok(planner)
    }
}
