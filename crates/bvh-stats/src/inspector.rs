//! The inspector and its one operation.

use bytemuck::Pod;
use upsweep_kernels::internal::{Common, HostJob, Planner, profile_of};

use crate::kernels::Walk;
use crate::{Context, Error, Format, Report, Slice, wgpu};

/// Plans walks of trees on one device.
#[derive(Clone, Debug)]
pub struct Inspector {
    context: Context,
}

impl Inspector {
    /// An inspector for a `&wgpu::Device` or a [`Context`]. Kernels compile when a plan first needs
    /// them.
    ///
    /// # Errors
    /// [`Error::Limit`] for a device below wgpu's default limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Walks `tree`, whose length is in [blocks](Format::block_size), and writes [`Report::SIZE`]
    /// bytes to `report`, whose length is in bytes. Read those back for [`Report::from_bytes`].
    ///
    /// Every run on one device writes the same bytes. Without [`Format::primitives`], scratch is under a
    /// sixth of the tree, plus padding. The tree must fit one storage binding; [`Inspection::plan`] reports that and any
    /// other wrong argument. A [`count`](Inspection::count) says how many blocks a builder filled.
    ///
    /// ```
    /// use upsweep_bvh_stats::{BinaryNode, Format, Inspector, Report, Slice};
    /// # let gpu = upsweep_testkit::portable();
    /// # let (device, queue) = (&gpu.device, &gpu.queue);
    /// # let nodes = gpu.buffer(&[BinaryNode { upper: [1.0; 3], count: 4, ..Default::default() }]);
    /// # let (node_count, report) = (1, gpu.buffer(&[0u8; Report::SIZE as usize]));
    /// # let read_back = |buffer| gpu.read::<u8>(buffer);
    ///
    /// let tree = Slice::new(&nodes, node_count);
    /// let plan = Inspector::new(device)?
    ///     .inspect(Format::binary(), tree, Slice::new(&report, Report::SIZE))
    ///     .plan()?;
    /// let mut encoder = device.create_command_encoder(&Default::default());
    /// plan.record(&mut encoder);
    /// queue.submit([encoder.finish()]);
    ///
    /// assert_eq!(Report::from_bytes(&read_back(&report))?.leaf_items, 4);
    /// # Ok::<(), upsweep_bvh_stats::Error>(())
    /// ```
    pub fn inspect<'a>(
        &'a self,
        format: Format,
        tree: Slice<'a>,
        report: Slice<'a>,
    ) -> Inspection<'a> {
        Inspection { context: &self.context, format, tree, report, common: Common::default() }
    }

    /// Uploads `tree`, walks it and reads the report back. Bytes after the last whole block are
    /// not part of the tree.
    ///
    /// # Errors
    /// Those of [`Inspection::plan`], and [`Error::Device`] if the device is lost. A faulty tree is
    /// no error: see [`Report::faults`].
    pub async fn inspect_slice<T: Pod>(
        &self,
        queue: &wgpu::Queue,
        format: Format,
        tree: &[T],
    ) -> Result<Report, Error> {
        let prepare = |job: &mut HostJob<'_>| {
            format.nodes.checked()?;
            let blocks = size_of_val(tree) as u64 / format.block_size();
            let tree = job.upload("tree", bytemuck::cast_slice(tree))?;
            let report = job.output::<u8>("report", Report::SIZE)?;
            self.inspect(format, Slice::new(&tree, blocks), Slice::new(&report, Report::SIZE))
                .plan()
        };
        Report::from_bytes(HostJob::run(&self.context, queue, prepare).await?.get(0))
    }
}

/// The options of [`Inspector::inspect`].
#[derive(Clone, Copy, Debug)]
#[must_use = "an inspection does nothing until it is planned and recorded"]
pub struct Inspection<'a> {
    context: &'a Context,
    format: Format,
    tree: Slice<'a>,
    report: Slice<'a>,
    common: Common<'a>,
}

impl<'a> Inspection<'a> {
    upsweep_kernels::plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, nodes) =
            (Planner::new(context, "upsweep bvh stats"), self.format.nodes.checked()?);
        let count = planner.count(self.common.count, "tree", self.tree.len())?;
        let tree =
            planner.input("tree", self.tree, self.format.block_size(), count.limit.into())?;
        let report = planner.result("report", Some(self.report), 1, Report::SIZE)?;
        planner.run(Walk { format: self.format, nodes, tree, count, report })?;
        Ok(planner)
    }
}
