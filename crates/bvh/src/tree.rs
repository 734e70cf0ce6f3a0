//! [`Bvh`], from which every operation starts, and the two operations that write a tree: the build and the refit.
//! `shaders/bvh/build/levels.wgsl` explains the levels that they share.

use upsweep_kernels::internal::shaders::bvh::build::{self as wgsl, bvh_level};
use upsweep_kernels::internal::{
    Arguments, Common, Counted, OutputCount, Planner, Profile, Range, Variant, profile_of,
};
use upsweep_kernels::{Context, Error, Operand, Slice, params, plan_methods};

use crate::morton::MortonOrder;
use crate::nodes::{Alignment, NODE_SIZE, NodeParams};
use crate::primitives::SourceParams;
use crate::tuning::BvhTuning;
use crate::{Node, Primitives};

/// The clusters in a tile, and how many of them it leaves for the next level. These two numbers fix where a tree's
/// nodes lie, so they must be the same on every device.
const TILE: u32 = 256;
const KEPT: u32 = 32;
/// How far a cluster looks for its nearest neighbour. The first level takes most of the time, and gains next to nothing
/// from a longer search. The later ones decide where a room's large triangles go, which matters.
const FIRST_RADIUS: u32 = 4;
const LATER_RADIUS: u32 = 8;

/// Plans the builds, refits and queries of bounding volume hierarchies on one device. A tree itself is an array of
/// [`Node`]s that you own.
#[derive(Clone, Debug)]
pub struct Bvh {
    pub(crate) context: Context,
}

impl Bvh {
    /// Makes the planner of trees for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Builds a tree over `primitives` in `nodes`, which needs room for [`Primitives::node_capacity`]. The [crate's
    /// front page](crate) has an example.
    ///
    /// Any input gives a sound tree of at most 64 levels, and on one device the same input always gives the same tree.
    /// If `nodes` has a count, that becomes twice the number of primitives in the tree. Scratch is about 17 bytes for
    /// each primitive. The nodes must fit one binding, which on default limits holds those of 2^21 primitives.
    pub fn build<'a>(
        &'a self,
        primitives: Primitives<'a>,
        nodes: impl Operand<'a, Node>,
    ) -> Build<'a> {
        Build {
            context: &self.context,
            is_refit: false,
            primitives,
            nodes: nodes.into_slice(),
            left_out: None,
            common: Common::default(),
        }
    }

    /// Updates the boxes of a tree that [`build`](Self::build) made, after its primitives have moved. A refit is
    /// quicker than a build and needs no scratch. It keeps the tree's shape, so queries get slower as the primitives
    /// drift from their neighbours.
    ///
    /// A primitive that is now [left out](Primitives) is hidden from queries until a refit finds it valid again. One
    /// that the build left out stays out until the next build.
    ///
    /// ```
    /// use upsweep_bvh::{Bvh, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let points = gpu.upload(&[[0.0f32; 3], [1.0; 3]])?;
    /// let (bvh, cloud) = (Bvh::new(&gpu)?, Primitives::points(&points));
    /// let nodes = gpu.with_capacity::<Node>(cloud.node_capacity())?;
    /// gpu.run(&bvh.build(cloud, &nodes).plan()?);
    ///
    /// points.write(gpu.queue(), &[[0.0; 3], [5.0; 3]])?;
    /// gpu.run(&bvh.refit(cloud, &nodes).plan()?);
    /// assert_eq!(gpu.read_blocking(&nodes)?[0].upper, [5.0; 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn refit<'a>(
        &'a self,
        primitives: Primitives<'a>,
        nodes: impl Operand<'a, Node>,
    ) -> Build<'a> {
        Build { is_refit: true, ..self.build(primitives, nodes) }
    }
}

/// The builder of a build or a refit, from [`Bvh::build`] or [`Bvh::refit`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Build<'a> {
    context: &'a Context,
    is_refit: bool,
    primitives: Primitives<'a>,
    nodes: Slice<'a>,
    left_out: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Build<'a>);

impl<'a> Build<'a> {
    /// Also writes to one `u32` how many of the live primitives no query will find, because they are
    /// [left out](Primitives).
    pub fn left_out(self, number: impl Operand<'a, u32>) -> Self {
        Self { left_out: Some(number.into_slice()), ..self }
    }

    plan_methods! {
        /// The count is in primitives, such as triangles, and not in vertices. A build writes no node past its tree's.
        /// A refit hides the primitives past the count from queries.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let label = if self.is_refit { "upsweep bvh refit" } else { "upsweep bvh build" };
        let mut planner = Planner::new(context, label);
        let count = self.primitives.counted(&mut planner, "primitives", self.common.count)?;
        let source = self.primitives.checked(&mut planner, "primitives", count.limit.into())?;
        let nodes = match self.is_refit {
            true => planner.in_place("nodes", self.nodes, NODE_SIZE, self.nodes.len().max(2))?,
            false => {
                planner.output("nodes", self.nodes, NODE_SIZE, 2 * u64::from(count.limit.max(1)))?
            }
        };
        planner.check_fits(nodes)?;
        let left_out = planner.result("left_out", self.left_out, 4, 1)?;
        let operands = Operands { source, count, nodes: NodeParams::new(nodes), left_out };
        if self.is_refit { operands.refit(&mut planner) } else { operands.build(&mut planner) }?;
        Ok(planner)
    }
}

params! {
    /// The parameters of `levels.wgsl` and of the two kernels that import it.
    struct LevelParams {
        /// For a build the number of leaves, and for a refit the number of live primitives.
        count: Counted,
        level: u32,
        /// The number of workgroups in the dispatch.
        workgroups: u32,
        order: Range,
        clusters: Range,
        kept: Range,
        absent: Range,
        left_out: Range,
    }
}

/// Returns the kernels of a build's first level, of its later levels, and of a refit.
pub(crate) fn variants(alignment: Alignment, profile: &Profile) -> [Variant; 3] {
    let variant = |file, entry| {
        let variant =
            Variant::new(file, entry).constant("UPS_THREADS", TILE).constant("UPS_BVH_KEPT", KEPT);
        alignment.describe(variant.params::<SourceParams>(), true).params::<LevelParams>()
    };
    // The build's kernels are safe without wgpu's checks, whatever the primitives hold. They use no subgroups. The
    // refit waits for memory, and would gain nothing.
    //
    // - Loops. The number of leaves is clamped to half the nodes, which bounds the levels and the tiles. A round merges
    //   some clusters, or is followed by rounds that halve them.
    // - Divisors. All are nonzero constants.
    // - Indices. A tile's pairs and kept clusters follow from the number of leaves alone. Places in a tile are below
    //   its length or are wrapped. `ups_bvh_corners` checks a primitive's indices.
    let cluster = |level, radius| {
        let variant = variant(wgsl::CLUSTER, "ups_bvh_cluster").choose(level);
        variant.constant("UPS_BVH_RADIUS", radius).unchecked(profile)
    };
    [
        cluster(bvh_level::FIRST, FIRST_RADIUS),
        cluster(bvh_level::LATER, LATER_RADIUS),
        variant(wgsl::REFIT, "ups_bvh_refit"),
    ]
}

/// Lists the most clusters that each level can start with, in a tree of up to `leaves` leaves.
fn clusters_of_levels(leaves: u32) -> Vec<u32> {
    let after = |&clusters: &u32| {
        (clusters > TILE).then(|| clusters / TILE * KEPT + (clusters % TILE).min(KEPT))
    };
    std::iter::successors(Some(leaves), after).collect()
}

/// The checked operands of a build or a refit.
struct Operands {
    source: SourceParams,
    count: Counted,
    nodes: NodeParams,
    left_out: Range,
}

impl Operands {
    fn build(&self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { source, count, nodes, left_out } = *self;
        let (order, valid) = (planner.scratch(count.limit.into()), planner.private(1));
        planner.run(MortonOrder { source, count, order, valid, left_out })?;
        let leaves = Counted { word: valid, limit: count.limit };
        // An array without a count is fine, because no walk reaches the stale nodes past the tree.
        planner.set_count(&[nodes.nodes], OutputCount::by_rows(leaves, 1, 2).written_whole());

        let [first, later, _] = variants(nodes.alignment(), planner.profile());
        let (sizes, mut clusters) = (clusters_of_levels(count.limit), Range::NONE);
        for (level, &size) in (0..).zip(&sizes) {
            let next_size = sizes.get(level as usize + 1);
            let kept = next_size
                .map_or(Range::NONE, |&len| planner.scratch(u64::from(len) * NODE_SIZE / 4));
            let params =
                LevelParams { count: leaves, level, order, clusters, kept, ..Default::default() };
            let variant = if level == 0 { &first } else { &later };
            self.dispatch(planner, variant, size, params)?;
            clusters = kept;
        }
        Ok(())
    }

    fn refit(&self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { count, nodes, left_out, .. } = *self;
        let ([.., refit], absent) =
            (variants(nodes.alignment(), planner.profile()), planner.private(1));
        for (level, size) in (0..).zip(clusters_of_levels(nodes.node_capacity / 2)) {
            let params = LevelParams { count, level, absent, left_out, ..Default::default() };
            self.dispatch(planner, &refit, size, params)?;
        }
        Ok(())
    }

    /// Adds one level, which has at most `clusters` clusters.
    fn dispatch(
        &self,
        planner: &mut Planner<'_>,
        variant: &Variant,
        clusters: u32,
        params: LevelParams,
    ) -> Result<(), Error> {
        let most = planner.profile().tuning::<BvhTuning>().level_workgroups;
        let workgroups = clusters.div_ceil(TILE).clamp(1, most);
        let arguments = Arguments::from(&self.source).with(&self.nodes);
        planner.dispatch(
            variant.clone(),
            workgroups,
            arguments.with(&LevelParams { workgroups, ..params }),
        )
    }
}
