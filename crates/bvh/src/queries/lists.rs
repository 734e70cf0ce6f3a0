//! The queries whose results are lists: all within a radius, all that overlap a box, and all overlapping pairs. Their
//! kernel is in `shaders/bvh/queries/lists.wgsl`.

use upsweep_kernels::internal::shaders::Choice;
use upsweep_kernels::internal::shaders::bvh::queries::{self as wgsl, bvh_region};
use upsweep_kernels::internal::{Common, Counted, Planner, ProducedCount, Profile, Range, Variant};
use upsweep_kernels::{Context, CountOutput, Error, Input, Operand, Slice, params, plan_methods};
use upsweep_scan::internal::{Items, Layout, Operator, Prefixes, ScanJob};

use super::{Queries, squared};
use crate::nodes::Alignment;
use crate::primitives::SourceParams;
use crate::{Bvh, Node, Primitives};

params! {
    struct ListParams {
        offsets: Range,
        offset_count: u32,
        listed: Range,
        owners: Range,
        /// The number of entries that `listed` and `owners` have room for.
        list_capacity: u32,
        /// Whether a query lists only the primitives below its own index.
        lists_pairs: u32,
        /// 0 in the dispatch that counts, and 1 in the dispatch that writes the lists.
        is_filling: u32,
    }
}

fn variant(region: Choice, alignment: Alignment, profile: &Profile) -> Variant {
    let variant = super::variant(wgsl::LISTS, "ups_bvh_find_lists", alignment, profile);
    variant.choose(region).params::<SourceParams>().params::<ListParams>()
}

pub(super) fn variants(alignment: Alignment, profile: &Profile) -> Vec<Variant> {
    [bvh_region::SPHERE, bvh_region::BOX].map(|region| variant(region, alignment, profile)).into()
}

/// What a query's list holds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Listed {
    Within(f32),
    Overlaps,
    Pairs,
}

impl Bvh {
    /// Lists, for each of `points`, the primitives at a distance of `radius` or less. The distance to a triangle is
    /// that to its box. [`ListQuery`] describes the outputs.
    ///
    /// ```
    /// use upsweep_bvh::{Bvh, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let points = gpu.upload(&[[0.0f32, 0.0, 0.0], [7.0, 0.0, 0.0], [2.0, 0.0, 0.0]])?;
    /// let (bvh, cloud) = (Bvh::new(&gpu)?, Primitives::points(&points));
    /// let nodes = gpu.zeros::<Node>(cloud.node_capacity())?;
    /// let (offsets, indices) = (gpu.zeros::<u32>(3 + 1)?, gpu.with_capacity::<u32>(100)?);
    /// gpu.run(&bvh.build(cloud, &nodes).plan()?);
    /// gpu.run(&bvh.within_radius(&nodes, &points, 2.0, &offsets, &indices, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&offsets)?, [0, 2, 3, 5]);
    /// assert_eq!(gpu.read_blocking(&indices)?, [0, 2, 1, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn within_radius<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        points: impl Input<'a, [f32; 3]>,
        radius: f32,
        offsets: impl Operand<'a, u32>,
        indices: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> ListQuery<'a> {
        let query = self.overlaps(nodes, Primitives::points(points), offsets, indices, total);
        ListQuery { listed: Listed::Within(radius), ..query }
    }

    /// Lists, for each of `regions`, the primitives whose boxes overlap or touch its box. The regions are usually
    /// boxes, but may be the triangles of another mesh, or points. [`ListQuery`] describes the outputs.
    ///
    /// ```
    /// use upsweep_bvh::{Aabb, Bvh, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let points = gpu.upload(&[[0.0f32; 3], [7.0; 3]])?;
    /// let regions = gpu.upload(&[Aabb { lower: [5.0; 3], upper: [9.0; 3] }])?;
    /// let (bvh, cloud) = (Bvh::new(&gpu)?, Primitives::points(&points));
    /// let nodes = gpu.zeros::<Node>(cloud.node_capacity())?;
    /// let (offsets, indices) = (gpu.zeros::<u32>(1 + 1)?, gpu.with_capacity::<u32>(100)?);
    /// gpu.run(&bvh.build(cloud, &nodes).plan()?);
    /// gpu.run(&bvh.overlaps(&nodes, Primitives::boxes(&regions), &offsets, &indices, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&indices)?, [1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn overlaps<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        regions: Primitives<'a>,
        offsets: impl Operand<'a, u32>,
        indices: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> ListQuery<'a> {
        ListQuery {
            context: &self.context,
            listed: Listed::Overlaps,
            nodes: nodes.into_slice(),
            queries: regions,
            offsets: offsets.into_slice(),
            indices: indices.into_slice(),
            total: total.into_count_output(),
            owners: None,
            is_clamped: false,
            common: Common::default(),
        }
    }

    /// Lists every pair of the tree's own `primitives` whose boxes overlap or touch, once: each primitive's list has
    /// the lower primitives that it overlaps. Build the tree again after a primitive that it left out has become valid.
    /// [`ListQuery`] describes the outputs.
    ///
    /// ```
    /// use upsweep_bvh::{Aabb, Bvh, Error, Gpu, Node, Primitives};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let boxes = gpu.upload(&[0.0f32, 5.0, 0.5].map(|at| Aabb { lower: [at; 3], upper: [at + 1.0; 3] }))?;
    /// let (bvh, bodies) = (Bvh::new(&gpu)?, Primitives::boxes(&boxes));
    /// let (nodes, offsets) = (gpu.zeros::<Node>(bodies.node_capacity())?, gpu.zeros::<u32>(3 + 1)?);
    /// let (lower, higher) = (gpu.with_capacity::<u32>(100)?, gpu.with_capacity::<u32>(100)?);
    /// gpu.run(&bvh.build(bodies, &nodes).plan()?);
    /// gpu.run(&bvh.overlapping_pairs(&nodes, bodies, &offsets, &lower, None).owners(&higher).plan()?);
    /// assert_eq!((gpu.read_blocking(&lower)?, gpu.read_blocking(&higher)?), (vec![0], vec![2]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "broad phase")]
    pub fn overlapping_pairs<'a>(
        &'a self,
        nodes: impl Operand<'a, Node>,
        primitives: Primitives<'a>,
        offsets: impl Operand<'a, u32>,
        indices: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> ListQuery<'a> {
        ListQuery {
            listed: Listed::Pairs,
            ..self.overlaps(nodes, primitives, offsets, indices, total)
        }
    }
}

/// The builder of a query whose results are lists, from [`Bvh::within_radius`], [`Bvh::overlaps`] or
/// [`Bvh::overlapping_pairs`].
///
/// | Output | Holds |
/// |---|---|
/// | `offsets` | One `u32` for each query, and one more. The list of query `q` is `indices[offsets[q]..offsets[q + 1]]`. |
/// | `indices` | The lists of primitives, one after another. With the same tree, each has the same order in every run. |
/// | `total` | The length of all the lists together, which is also the last offset and the count of `indices` |
///
/// If `indices` is too short, the first entries fill it. The offsets and the total are not clamped, so they tell how
/// far to grow it, though a sum that would pass `u32::MAX` stops there. A query that is not finite has an empty list.
///
/// One thread makes each list, so a query takes at least as long as its longest list does. Scratch is at most 17 bytes
/// for each query, and each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct ListQuery<'a> {
    context: &'a Context,
    listed: Listed,
    nodes: Slice<'a>,
    queries: Primitives<'a>,
    offsets: Slice<'a>,
    indices: Slice<'a>,
    total: Option<Slice<'a>>,
    owners: Option<Slice<'a>>,
    is_clamped: bool,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] ListQuery<'a>);

impl<'a> ListQuery<'a> {
    /// Also writes, for each entry of `indices`, the query whose list it is in. The two arrays then hold plain pairs.
    /// `owners` must be as long as `indices`.
    pub fn owners(self, owners: impl Operand<'a, u32>) -> Self {
        Self { owners: Some(owners.into_slice()), ..self }
    }

    /// Clamps the total to the length of `indices`, as draw arguments need. The offsets stay as they are.
    pub fn clamped(self) -> Self {
        Self { is_clamped: true, ..self }
    }

    plan_methods! {
        /// The input is the queries. Those past the count get empty lists, so the offsets are written whole,
        /// and can serve as the segments of a sort or a reduction. Nothing is written past the last list.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let (mut planner, count) = (Planner::new(context, "upsweep bvh lists"), self.common.count);
        let (queries, region, most_squared) = match self.listed {
            Listed::Within(radius) => {
                let points =
                    Queries::checked_points(&mut planner, self.nodes, self.queries, count)?;
                (points, bvh_region::SPHERE, squared("radius", radius)?)
            }
            listed => {
                let name = if listed == Listed::Pairs { "primitives" } else { "regions" };
                (
                    Queries::checked(&mut planner, self.nodes, (name, self.queries), count)?,
                    bvh_region::BOX,
                    0,
                )
            }
        };
        let (offset_count, capacity) = (self.queries.len() as u64 + 1, self.indices.len());
        let offsets = planner.output("offsets", self.offsets, 4, offset_count)?;
        let offset_count = offset_count as u32;
        let listed = planner.output("indices", self.indices, 4, capacity)?;
        let owners =
            self.owners.map_or(Ok(Range::NONE), |it| planner.output("owners", it, 4, capacity))?;
        let total = planner.produced_count(ProducedCount {
            target: ("total", self.total),
            outputs: &[listed, owners],
            capacity: capacity as u32,
            most: u32::MAX,
            is_clamped: self.is_clamped,
        })?;

        let (queries, profile) = (queries.sorted(&mut planner)?, planner.profile());
        let walk = |planner: &mut Planner<'_>, is_filling: bool| {
            let (workgroups, arguments) = queries.arguments(profile, offset_count, most_squared);
            let params = ListParams {
                offsets,
                offset_count,
                listed,
                owners,
                list_capacity: capacity as u32,
                lists_pairs: (self.listed == Listed::Pairs).into(),
                is_filling: is_filling.into(),
            };
            let variant = variant(region, queries.nodes.alignment(), profile);
            planner.dispatch(variant, workgroups, arguments.with(&queries.source).with(&params))
        };
        walk(&mut planner, false)?;
        planner.run(ScanJob {
            store: Some(&Prefixes::exclusive(Layout::words(1).at(offsets))),
            in_place: true,
            total: total.word,
            total_limit: total.limit,
            ..ScanJob::new(
                Counted::fixed(offset_count),
                offsets,
                Items::new(Operator::SaturatingSum, None),
            )
        })?;
        walk(&mut planner, true)?;
        Ok(planner)
    }
}
