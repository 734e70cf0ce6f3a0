//! The queries in bulk, and what they all share: the Rust side of `shaders/bvh/queries/each.wgsl`. One thread walks the
//! tree for each query.

pub(crate) mod lists;
pub(crate) mod nearest;
pub(crate) mod on_mesh;

use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::{Arguments, Counted, Planner, Profile, Range, Variant};
use upsweep_kernels::{Count, Error, Slice, params};

use crate::Primitives;
use crate::morton::MortonOrder;
use crate::nodes::{Alignment, NodeParams};
use crate::primitives::SourceParams;
use crate::tuning::BvhTuning;

params! {
    struct QueryParams {
        count: Counted,
        /// The number of threads in the dispatch.
        threads: u32,
        order: Range,
        queries: Range,
        /// The size of a query's record, and the word of it at which the query starts.
        query_words: u32,
        query_first_word: u32,
        /// The bits of the greatest squared distance that counts.
        most_squared: u32,
    }
}

pub(crate) fn variants(alignment: Alignment, profile: &Profile) -> Vec<Variant> {
    let variants = [on_mesh::variants, nearest::variants, lists::variants];
    variants.iter().flat_map(|list| list(alignment, profile)).collect()
}

/// Starts the variant of a query's kernel, whose own parameters must come next.
fn variant(file: File, entry: &'static str, alignment: Alignment, profile: &Profile) -> Variant {
    // The queries are safe without wgpu's checks, whatever the operands hold. They use no subgroups.
    //
    // - Loops. A thread's turns end at the count. A walk counts its turns. The loops over a list of neighbours end at
    //   k.
    // - Divisors. Integers are divided only by nonzero constants.
    // - Indices. A walk clamps a pair to the nodes and wraps its stack. A query from the order is clamped to the
    //   capacity for which the planner has checked the queries and their results, and k is at most the list's room. A
    //   place in the lists is compared with their capacity. `ups_bvh_corners` checks a primitive and its indices.
    let threads = profile.tuning::<BvhTuning>().query_threads;
    let variant = Variant::new(file, entry).constant("UPS_THREADS", threads).unchecked(profile);
    alignment.describe(variant, false).params::<QueryParams>()
}

/// Returns the bits of the square of the distance `argument`. Fails if that distance is negative or NaN.
fn squared(argument: &'static str, distance: f32) -> Result<u32, Error> {
    if distance.is_nan() || distance < 0.0 {
        let reason = "it is negative or NaN: give a distance, which may be infinite".into();
        return Err(Error::InvalidArgument { argument, reason });
    }
    Ok((distance * distance).to_bits())
}

/// A tree and the queries for it, after they have been checked.
#[derive(Clone, Copy)]
struct Queries {
    nodes: NodeParams,
    count: Counted,
    source: SourceParams,
    /// The order in which to take the queries, or [`Range::NONE`] to take them as they lie.
    order: Range,
}

impl Queries {
    /// Checks the `queries`, which errors call `name`, and the option `count`.
    fn checked(
        planner: &mut Planner<'_>,
        nodes: Slice<'_>,
        (name, queries): (&'static str, Primitives<'_>),
        count: Option<Count<'_>>,
    ) -> Result<Self, Error> {
        let count = queries.counted(planner, name, count)?;
        let source = queries.checked(planner, name, count.limit.into())?;
        Ok(Self { nodes: NodeParams::input(planner, nodes)?, count, source, order: Range::NONE })
    }

    /// Like [`checked`](Self::checked), for the points that `each.wgsl` reads. It does not follow indices.
    fn checked_points(
        planner: &mut Planner<'_>,
        nodes: Slice<'_>,
        points: Primitives<'_>,
        count: Option<Count<'_>>,
    ) -> Result<Self, Error> {
        let queries = Self::checked(planner, nodes, ("points", points), count)?;
        if queries.source.record_indices != Range::NONE {
            let reason = "it is a view through indices: gather the points first".into();
            return Err(Error::InvalidArgument { argument: "points", reason });
        }
        Ok(queries)
    }

    /// Sorts the queries along the Morton curve if there are enough of them, so that neighbouring threads read the same
    /// nodes. The results still land in the queries' own order.
    fn sorted(self, planner: &mut Planner<'_>) -> Result<Self, Error> {
        let Self { count, source, .. } = self;
        if count.limit < planner.profile().tuning::<BvhTuning>().sorts_queries_from {
            return Ok(self);
        }
        let order = planner.scratch(count.limit.into());
        planner.run(MortonOrder {
            source,
            count,
            order,
            valid: Range::NONE,
            left_out: Range::NONE,
        })?;
        Ok(Self { order, ..self })
    }

    /// Returns the workgroups and the first arguments of a dispatch in which the threads share so many `turns`.
    fn arguments(&self, profile: &Profile, turns: u32, most_squared: u32) -> (u32, Arguments) {
        let BvhTuning { query_threads, query_workgroups, .. } = profile.tuning();
        let workgroups = turns.div_ceil(query_threads).min(query_workgroups);
        let params = QueryParams {
            count: self.count,
            threads: workgroups * query_threads,
            order: self.order,
            queries: self.source.records,
            query_words: self.source.record_words,
            query_first_word: self.source.first_word,
            most_squared,
        };
        (workgroups, Arguments::from(&self.nodes).with(&params))
    }
}
