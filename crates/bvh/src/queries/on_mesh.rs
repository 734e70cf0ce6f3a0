//! The queries that test triangles: rays and closest points. Their kernels are in `shaders/bvh/queries/on_mesh.wgsl`.

use upsweep_kernels::internal::shaders::bvh::queries as wgsl;
use upsweep_kernels::internal::{Common, Planner, Profile, Range, Variant};
use upsweep_kernels::{Context, Error, Input, Operand, Slice, params, plan_methods};

use super::{Queries, squared};
use crate::nodes::Alignment;
use crate::primitives::SourceParams;
use crate::{Bvh, ClosestPoint, Hit, Node, Primitives, Ray};

const CAST_RAYS: &str = "ups_bvh_cast_rays";
const FIND_CLOSEST: &str = "ups_bvh_find_closest";

params! {
    struct ResultParams {
        results: Range,
        /// Whether a ray stops at the first hit that it meets.
        takes_any: u32,
    }
}

fn variant(entry: &'static str, alignment: Alignment, profile: &Profile) -> Variant {
    super::variant(wgsl::ON_MESH, entry, alignment, profile)
        .params::<SourceParams>()
        .params::<ResultParams>()
}

pub(super) fn variants(alignment: Alignment, profile: &Profile) -> Vec<Variant> {
    [CAST_RAYS, FIND_CLOSEST].map(|entry| variant(entry, alignment, profile)).into()
}

impl Bvh {
    /// Writes to `hits` the closest hit of each ray, on either side of a triangle. `triangles` must be those of the
    /// tree's last build or refit. The [crate's front page](crate) has an example.
    ///
    /// The test is watertight: a ray cannot pass between triangles that share an edge or a vertex. Of two hits with the
    /// same `t`, the lower triangle wins.
    pub fn closest_hits<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        triangles: Primitives<'a>,
        rays: impl Operand<'a, Ray>,
        hits: impl Operand<'a, Hit>,
    ) -> RayQuery<'a> {
        RayQuery {
            context: &self.context,
            nodes: nodes.into_slice(),
            triangles,
            rays: rays.into_slice(),
            hits: hits.into_slice(),
            takes_any: false,
            common: Common::default(),
        }
    }

    /// Like [`closest_hits`](Self::closest_hits), but a ray stops at the first hit that it meets, which is all that a
    /// shadow needs. With the same tree, that is the same hit in every run.
    ///
    /// ```
    /// use upsweep_bvh::{Bvh, Error, Gpu, Hit, NONE, Node, Primitives, Ray};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let roof = gpu.upload(&[[-9.0f32, 3.0, -9.0], [9.0, 3.0, -9.0], [0.0, 3.0, 9.0]])?;
    /// let to_light = |t_max| Ray { t_max, ..Ray::new([0.0; 3], [0.0, 1.0, 0.0]) };
    /// let (rays, hits) = (gpu.upload(&[to_light(2.0), to_light(4.0)])?, gpu.zeros::<Hit>(2)?);
    /// let (bvh, mesh) = (Bvh::new(&gpu)?, Primitives::triangles(&roof));
    /// let nodes = gpu.zeros::<Node>(mesh.node_capacity())?;
    /// gpu.run(&bvh.build(mesh, &nodes).plan()?);
    /// gpu.run(&bvh.any_hits(&nodes, mesh, &rays, &hits).plan()?);
    /// let hits = gpu.read_blocking(&hits)?;
    /// assert_eq!([hits[0].primitive, hits[1].primitive], [NONE, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn any_hits<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        triangles: Primitives<'a>,
        rays: impl Operand<'a, Ray>,
        hits: impl Operand<'a, Hit>,
    ) -> RayQuery<'a> {
        RayQuery { takes_any: true, ..self.closest_hits(nodes, triangles, rays, hits) }
    }

    /// Writes to `closest` the point of the mesh that is closest to each of `points`. `triangles` must be those of the
    /// tree's last build or refit. A point that is not finite finds none.
    ///
    /// ```
    /// use upsweep_bvh::{Bvh, ClosestPoint, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let vertices = gpu.upload(&[[0.0f32, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]])?;
    /// let (points, closest) = (gpu.upload(&[[1.0f32, 1.0, 2.0]])?, gpu.zeros::<ClosestPoint>(1)?);
    /// let (bvh, mesh) = (Bvh::new(&gpu)?, Primitives::triangles(&vertices));
    /// let nodes = gpu.zeros::<Node>(mesh.node_capacity())?;
    /// gpu.run(&bvh.build(mesh, &nodes).plan()?);
    /// gpu.run(&bvh.closest_points(&nodes, mesh, &points, &closest).plan()?);
    /// assert!((gpu.read_blocking(&closest)?[0].distance - 2.0).abs() < 1e-5);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn closest_points<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        triangles: Primitives<'a>,
        points: impl Input<'a, [f32; 3]>,
        closest: impl Operand<'a, ClosestPoint>,
    ) -> ClosestPointQuery<'a> {
        ClosestPointQuery {
            context: &self.context,
            nodes: nodes.into_slice(),
            triangles,
            points: Primitives::points(points),
            closest: closest.into_slice(),
            max_distance: f32::INFINITY,
            common: Common::default(),
        }
    }
}

/// The builder of a cast of rays, from [`Bvh::closest_hits`] or [`Bvh::any_hits`].
///
/// It needs no scratch, and each array must fit one binding. Rays are fastest if neighbours in the array take similar
/// paths, as those of neighbouring pixels do.
#[derive(Clone, Debug)]
#[must_use]
pub struct RayQuery<'a> {
    context: &'a Context,
    nodes: Slice<'a>,
    triangles: Primitives<'a>,
    rays: Slice<'a>,
    hits: Slice<'a>,
    takes_any: bool,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] RayQuery<'a>);

impl<'a> RayQuery<'a> {
    plan_methods! {
        /// The input is the rays, and nothing is written past the count in `hits`.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep bvh rays");
        let origins = Primitives::points(self.rays.field(size_of::<Ray>(), 0));
        let queries =
            Queries::checked(&mut planner, self.nodes, ("rays", origins), self.common.count)?;
        let triangles = self.triangles.checked_triangles(&mut planner)?;
        let results = planner.output(
            "hits",
            self.hits,
            size_of::<Hit>() as u64,
            queries.count.limit.into(),
        )?;
        let params = ResultParams { results, takes_any: self.takes_any.into() };
        dispatch(&mut planner, CAST_RAYS, (queries, 0), triangles, params)?;
        Ok(planner)
    }
}

/// The builder of a search for closest points, from [`Bvh::closest_points`].
///
/// Scratch is at most 17 bytes for each point, and each array must fit one binding. A point takes longer the further
/// it lies from a fine mesh, because more triangles are then nearly as close as the closest.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClosestPointQuery<'a> {
    context: &'a Context,
    nodes: Slice<'a>,
    triangles: Primitives<'a>,
    points: Primitives<'a>,
    closest: Slice<'a>,
    max_distance: f32,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] ClosestPointQuery<'a>);

impl<'a> ClosestPointQuery<'a> {
    /// Finds nothing that is further away than `distance`, which is quicker for the points that are.
    pub fn max_distance(self, distance: f32) -> Self {
        Self { max_distance: distance, ..self }
    }

    plan_methods! {
        /// The input is the points, and nothing is written past the count in `closest`.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep bvh closest points");
        let most_squared = squared("max_distance", self.max_distance)?;
        let queries =
            Queries::checked_points(&mut planner, self.nodes, self.points, self.common.count)?;
        let triangles = self.triangles.checked_triangles(&mut planner)?;
        let size = size_of::<ClosestPoint>() as u64;
        let results = planner.output("closest", self.closest, size, queries.count.limit.into())?;
        let queries = queries.sorted(&mut planner)?;
        let params = ResultParams { results, takes_any: 0 };
        dispatch(&mut planner, FIND_CLOSEST, (queries, most_squared), triangles, params)?;
        Ok(planner)
    }
}

/// Adds the dispatch of either kernel, whose results get the queries' count.
fn dispatch(
    planner: &mut Planner<'_>,
    entry: &'static str,
    (queries, most_squared): (Queries, u32),
    triangles: SourceParams,
    params: ResultParams,
) -> Result<(), Error> {
    let profile = planner.profile();
    planner.set_count(&[params.results], queries.count);
    let (workgroups, arguments) = queries.arguments(profile, queries.count.limit, most_squared);
    let variant = variant(entry, queries.nodes.alignment(), profile);
    planner.dispatch(variant, workgroups, arguments.with(&triangles).with(&params))
}
