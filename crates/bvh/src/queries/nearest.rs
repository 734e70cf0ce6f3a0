//! The k nearest primitives to each point. The kernel is in `shaders/bvh/queries/nearest.wgsl`.

use upsweep_kernels::internal::shaders::bvh::queries::{self as wgsl, bvh_neighbours};
use upsweep_kernels::internal::{Common, OutputCount, Planner, Profile, Range, Variant};
use upsweep_kernels::{Context, Error, Input, Operand, Slice, params, plan_methods};

use super::{Queries, squared};
use crate::nodes::Alignment;
use crate::{Bvh, Node, Primitives};

pub(crate) const MOST_NEIGHBOURS: u32 = 256;
/// The sizes of list for which there are kernels. Lists of up to `MOST_SORTED` stay in registers.
const ROOMS: [u32; 6] = [1, 4, 8, 16, 64, MOST_NEIGHBOURS];
const MOST_SORTED: u32 = 16;

params! {
    struct NearestParams {
        k: u32,
        neighbours: Range,
        distances: Range,
    }
}

fn variant(room: u32, alignment: Alignment, profile: &Profile) -> Variant {
    super::variant(wgsl::NEAREST, "ups_bvh_find_nearest", alignment, profile)
        .params::<NearestParams>()
        .constant("UPS_BVH_KEPT_NEAREST", room)
        .choose(if room <= MOST_SORTED { bvh_neighbours::SORTED } else { bvh_neighbours::HEAP })
        .branching(profile)
}

pub(super) fn variants(alignment: Alignment, profile: &Profile) -> Vec<Variant> {
    [1, MOST_SORTED, MOST_NEIGHBOURS].map(|room| variant(room, alignment, profile)).into()
}

impl Bvh {
    /// Writes to `indices` a row of `k` indices for each of `points`: its nearest primitives, the nearest first.
    /// `k` is from 1 to 256.
    ///
    /// The distance to a box is zero inside it, and the distance to a triangle is that to its box. Ties go to the lower
    /// index, and a row with too few is filled up with [`NONE`](crate::NONE). A point that is itself in the tree is its
    /// own first neighbour.
    ///
    /// ```
    /// use upsweep_bvh::{Bvh, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let points = gpu.upload(&[[0.0f32, 0.0, 0.0], [7.0, 0.0, 0.0], [2.0, 0.0, 0.0]])?;
    /// let (bvh, cloud) = (Bvh::new(&gpu)?, Primitives::points(&points));
    /// let (nodes, neighbours) = (gpu.zeros::<Node>(cloud.node_capacity())?, gpu.zeros::<u32>(3 * 2)?);
    /// gpu.run(&bvh.build(cloud, &nodes).plan()?);
    /// gpu.run(&bvh.nearest(&nodes, &points, 2, &neighbours).plan()?);
    /// assert_eq!(gpu.read_blocking(&neighbours)?, [0, 2, 1, 2, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "knn")]
    pub fn nearest<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        points: impl Input<'a, [f32; 3]>,
        k: u32,
        indices: impl Operand<'a, u32>,
    ) -> NearestQuery<'a> {
        NearestQuery {
            context: &self.context,
            nodes: nodes.into_slice(),
            points: Primitives::points(points),
            k,
            indices: indices.into_slice(),
            distances: None,
            max_distance: f32::INFINITY,
            common: Common::default(),
        }
    }
}

/// The builder of a search for nearest neighbours, from [`Bvh::nearest`].
///
/// Scratch is at most 17 bytes for each point, and each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct NearestQuery<'a> {
    context: &'a Context,
    nodes: Slice<'a>,
    points: Primitives<'a>,
    k: u32,
    indices: Slice<'a>,
    distances: Option<Slice<'a>>,
    max_distance: f32,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] NearestQuery<'a>);

impl<'a> NearestQuery<'a> {
    /// Also writes the distance to each neighbour, or infinity where there is none.
    pub fn distances(self, distances: impl Operand<'a, f32>) -> Self {
        Self { distances: Some(distances.into_slice()), ..self }
    }

    /// Finds nothing that is further away than `distance`.
    pub fn max_distance(self, distance: f32) -> Self {
        Self { max_distance: distance, ..self }
    }

    plan_methods! {
        /// The input is the points, and the rows of those past the count are left as they are.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, k) = (Planner::new(context, "upsweep bvh nearest"), self.k);
        let Some(room) = ROOMS.into_iter().find(|&room| (1..=room).contains(&k)) else {
            let reason = format!(
                "it is {k}: keep it from 1 to {MOST_NEIGHBOURS}, or list all within a radius"
            );
            return Err(Error::InvalidArgument { argument: "k", reason });
        };
        let most_squared = squared("max_distance", self.max_distance)?;
        let queries =
            Queries::checked_points(&mut planner, self.nodes, self.points, self.common.count)?;
        let len = u64::from(queries.count.limit) * u64::from(k);
        let neighbours = planner.output("indices", self.indices, 4, len)?;
        let distances =
            self.distances.map_or(Ok(Range::NONE), |it| planner.output("distances", it, 4, len))?;
        planner
            .set_count(&[neighbours, distances], OutputCount::by_rows(queries.count, 1, k.into()));

        let (queries, profile) = (queries.sorted(&mut planner)?, planner.profile());
        let (workgroups, arguments) = queries.arguments(profile, queries.count.limit, most_squared);
        let arguments = arguments.with(&NearestParams { k, neighbours, distances });
        planner.dispatch(
            variant(room, queries.nodes.alignment(), profile),
            workgroups,
            arguments,
        )?;
        Ok(planner)
    }
}
