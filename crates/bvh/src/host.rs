//! Builds and queries on host slices, on a device that Upsweep opens on first use. Each query builds its own tree, so
//! use a [`Bvh`] to ask one tree several times.
//!
//! Each call uploads its input, runs, and reads the result back. It can fail with [`Error::NoDevice`],
//! [`Error::Limit`], [`Error::OutOfMemory`] or [`Error::Device`]. On native targets the futures wait for the GPU
//! while they are polled.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{ReadBacks, RoundTrip, shared_gpu};
use upsweep_kernels::{Array, Error, Sequence, Slice};

use crate::queries::nearest::MOST_NEIGHBOURS;
use crate::{Aabb, Bvh, ClosestPoint, Hit, Node, Primitives, Ray};

/// The three vertices of a triangle.
pub type Triangle = [[f32; 3]; 3];

/// A type of primitive: a [`Triangle`], an [`Aabb`], or a point as `[f32; 3]`.
pub trait Primitive: Pod + sealed::Sealed {}

mod sealed {
    use crate::{Array, Primitives, Slice};

    pub trait Sealed: Sized {
        fn named(array: &Array<Self>) -> Primitives<'_>;
    }

    impl Sealed for super::Triangle {
        fn named(array: &Array<Self>) -> Primitives<'_> {
            Primitives::triangles(Slice::new(array.buffer(), 3 * array.len()))
        }
    }

    impl Sealed for crate::Aabb {
        fn named(array: &Array<Self>) -> Primitives<'_> {
            Primitives::boxes(array)
        }
    }

    impl Sealed for [f32; 3] {
        fn named(array: &Array<Self>) -> Primitives<'_> {
            Primitives::points(array)
        }
    }
}

impl Primitive for Triangle {}
impl Primitive for Aabb {}
impl Primitive for [f32; 3] {}

/// A list of primitives for each query.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lists {
    /// Where each query's list starts in `indices`, and where the last one ends.
    pub offsets: Vec<u32>,
    /// The lists, one after another.
    pub indices: Vec<u32>,
}

impl Lists {
    /// Returns the lists, in the order of the queries.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.offsets.windows(2).map(|ends| &self.indices[ends[0] as usize..ends[1] as usize])
    }
}

/// Returns the nodes of a tree over `primitives`, as [`Bvh::build`] makes them.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn build<P: Primitive>(primitives: &[P]) -> Result<Vec<Node>, Error> {
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let primitives = upload(trip, "primitives", primitives)?;
        let nodes = output::<Node>(trip, "nodes", P::named(&primitives).node_capacity())?;
        Bvh::new(&context)?.build(P::named(&primitives), &nodes).plan()
    };
    let mut nodes: Vec<Node> = RoundTrip::run(&context, &queue, prepare).await?.vector(0);
    nodes.truncate(2 * nodes[1].children as usize);
    Ok(nodes)
}

/// Updates the `nodes` that [`build`] returned, after its `primitives` have moved, as [`Bvh::refit`] does.
///
/// # Errors
/// Fails with the errors of the device, or if there is just one node. The nodes are then unchanged.
pub async fn refit<P: Primitive>(primitives: &[P], nodes: &mut [Node]) -> Result<(), Error> {
    if nodes.is_empty() {
        return Ok(());
    }
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let primitives = upload(trip, "primitives", primitives)?;
        let buffer = trip.upload_and_read_back("nodes", cast_slice(nodes))?;
        Bvh::new(&context)?.refit(P::named(&primitives), Slice::new(&buffer, nodes.len())).plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    nodes.copy_from_slice(&results.vector(0));
    Ok(())
}

/// Returns the closest hit of each ray, as [`Bvh::closest_hits`] finds it.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn closest_hits(triangles: &[Triangle], rays: &[Ray]) -> Result<Vec<Hit>, Error> {
    let results = query(triangles, |trip, job, (bvh, nodes, mesh)| {
        let hits = output::<Hit>(trip, "hits", rays.len())?;
        job.add(bvh.closest_hits(nodes, mesh, &upload(trip, "rays", rays)?, &hits))
    });
    Ok(results.await?.vector(0))
}

/// Returns some hit of each ray that has any, as [`Bvh::any_hits`] finds it.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn any_hits(triangles: &[Triangle], rays: &[Ray]) -> Result<Vec<Hit>, Error> {
    let results = query(triangles, |trip, job, (bvh, nodes, mesh)| {
        let hits = output::<Hit>(trip, "hits", rays.len())?;
        job.add(bvh.any_hits(nodes, mesh, &upload(trip, "rays", rays)?, &hits))
    });
    Ok(results.await?.vector(0))
}

/// Returns the point of the triangles that is closest to each of `points`, as [`Bvh::closest_points`] finds it.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn closest_points(
    triangles: &[Triangle],
    points: &[[f32; 3]],
) -> Result<Vec<ClosestPoint>, Error> {
    let results = query(triangles, |trip, job, (bvh, nodes, mesh)| {
        let closest = output::<ClosestPoint>(trip, "closest", points.len())?;
        job.add(bvh.closest_points(nodes, mesh, &upload(trip, "points", points)?, &closest))
    });
    Ok(results.await?.vector(0))
}

/// Returns a row of the `k` nearest primitives for each of `points`, as [`Bvh::nearest`] finds them.
///
/// # Errors
/// Fails if `k` is not from 1 to 256, or with the errors of the device.
pub async fn nearest<P: Primitive>(
    primitives: &[P],
    points: &[[f32; 3]],
    k: u32,
) -> Result<Vec<u32>, Error> {
    let results = query(primitives, |trip, job, (bvh, nodes, _)| {
        // A `k` that is too large must get its own error, and not one about the size of this buffer.
        let neighbours =
            output::<u32>(trip, "indices", points.len() * k.min(MOST_NEIGHBOURS) as usize)?;
        job.add(bvh.nearest(nodes, &upload(trip, "points", points)?, k, &neighbours))
    });
    Ok(results.await?.vector(0))
}

/// Lists the primitives within `radius` of each of `points`, as [`Bvh::within_radius`] does.
///
/// # Errors
/// Fails if `radius` is negative or NaN, or with the errors of the device.
pub async fn within_radius<P: Primitive>(
    primitives: &[P],
    points: &[[f32; 3]],
    radius: f32,
) -> Result<Lists, Error> {
    lists(primitives, points.len(), |trip, job, (bvh, nodes, _), [offsets, indices]| {
        job.add(bvh.within_radius(
            nodes,
            &upload(trip, "points", points)?,
            radius,
            offsets,
            indices,
            None,
        ))
    })
    .await
}

/// Lists the primitives whose boxes overlap or touch that of each of `regions`, as [`Bvh::overlaps`] does.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn overlaps<P: Primitive, R: Primitive>(
    primitives: &[P],
    regions: &[R],
) -> Result<Lists, Error> {
    lists(primitives, regions.len(), |trip, job, (bvh, nodes, _), [offsets, indices]| {
        job.add(bvh.overlaps(
            nodes,
            R::named(&upload(trip, "regions", regions)?),
            offsets,
            indices,
            None,
        ))
    })
    .await
}

/// Lists for each primitive the lower ones whose boxes overlap or touch its own, as [`Bvh::overlapping_pairs`] does.
///
/// # Errors
/// Fails only with the errors of the device, which the [module's documentation](self) lists.
pub async fn overlapping_pairs<P: Primitive>(primitives: &[P]) -> Result<Lists, Error> {
    lists(primitives, primitives.len(), |_, job, (bvh, nodes, own), [offsets, indices]| {
        job.add(bvh.overlapping_pairs(nodes, own, offsets, indices, None))
    })
    .await
}

/// What a query needs: the planner, the nodes, and the primitives that they are built over.
type Tree<'a> = (&'a Bvh, &'a Array<Node>, Primitives<'a>);

fn upload<T: Pod>(trip: &RoundTrip<'_>, name: &'static str, data: &[T]) -> Result<Array<T>, Error> {
    Ok(Array::wrap(Slice::new(&trip.upload(name, cast_slice(data))?, data.len())))
}

fn output<T: Pod>(
    trip: &mut RoundTrip<'_>,
    name: &'static str,
    len: usize,
) -> Result<Array<T>, Error> {
    Ok(Array::wrap(Slice::new(&trip.output::<T>(name, len as u64)?, len)))
}

/// Runs a build over `primitives`, and then the step that `add` adds.
async fn query<P: Primitive>(
    primitives: &[P],
    add: impl Fn(&mut RoundTrip<'_>, &mut Sequence, Tree<'_>) -> Result<u32, Error>,
) -> Result<ReadBacks, Error> {
    let (context, queue) = shared_gpu().await?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (bvh, mut job) = (Bvh::new(&context)?, Sequence::new(&context));
        let primitives = upload(trip, "primitives", primitives)?;
        let primitives = P::named(&primitives);
        let nodes = job.array(primitives.node_capacity());
        job.add(bvh.build(primitives, &nodes))?;
        add(trip, &mut job, (&bvh, &nodes, primitives))?;
        job.plan()
    };
    RoundTrip::run(&context, &queue, prepare).await
}

/// Runs a query that makes so many lists, and runs it again with more room if they do not fit the first guess.
async fn lists<P: Primitive>(
    primitives: &[P],
    queries: usize,
    add: impl Fn(&mut RoundTrip<'_>, &mut Sequence, Tree<'_>, [&Array<u32>; 2]) -> Result<u32, Error>,
) -> Result<Lists, Error> {
    let mut room = 2 * queries;
    loop {
        let results = query(primitives, |trip, job, tree| {
            let (offsets, indices) =
                (output(trip, "offsets", queries + 1)?, output(trip, "indices", room)?);
            let indices = indices.with_count(&upload(trip, "total", &[0u32])?)?;
            add(trip, job, tree, [&offsets, &indices])
        });
        let results = results.await?;
        let (offsets, mut indices): (Vec<u32>, Vec<u32>) = (results.vector(0), results.vector(1));
        let total = offsets[queries] as usize;
        if total <= room {
            indices.truncate(total);
            return Ok(Lists { offsets, indices });
        }
        room = total;
    }
}
