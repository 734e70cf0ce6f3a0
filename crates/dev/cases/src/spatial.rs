//! Runs the cases whose `op` is `spatial`: each builds a BVH, checks it with `upsweep-bvh-stats`, and queries it.

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, try_cast_slice};
use serde::Deserialize;
use serde_json::Value;
use upsweep_bvh::{Bvh, ClosestPoint, Hit, ListQuery, Node, Primitives, Ray, Slice};
use upsweep_bvh_stats::{Format, Inspector, NodeLayout};
use upsweep_testkit::{Gpu, Guarded, run_on_garbage};

use crate::element::parse_all;
use crate::operand::Operand;

#[derive(Deserialize)]
pub(crate) struct Case {
    kind: Kind,
    /// The coordinates: nine for each triangle, six for each box, or three for each point.
    primitives: Vec<Value>,
    /// Other coordinates, on which the tree is built before it is refitted to `primitives`.
    built_on: Option<Vec<Value>>,
    #[serde(flatten)]
    query: Query,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Triangles,
    Boxes,
    Points,
}

#[derive(Deserialize)]
#[serde(tag = "query", rename_all = "snake_case")]
enum Query {
    /// Each ray is an origin and a direction, and expects the `t` of its closest hit.
    Rays { rays: Vec<Value>, expected: Vec<Value> },
    /// Each point expects its distance to the mesh.
    Closest { points: Vec<Value>, expected: Vec<Value> },
    /// Each point expects a row of `k` indices.
    Nearest { points: Vec<Value>, k: u32, expected: Vec<u32> },
    /// Each point expects the indices between its `offsets`, in any order.
    Radius { points: Vec<Value>, radius: f32, offsets: Vec<u32>, expected: Vec<u32> },
    /// Each box expects the indices between its `offsets`, in any order.
    Overlap { boxes: Vec<Value>, offsets: Vec<u32>, expected: Vec<u32> },
    /// The case expects these pairs of a lower and a higher index, in any order.
    Pairs { expected: Vec<u32> },
}

impl Kind {
    fn upload(self, gpu: &Gpu, field: &str, values: &[Value]) -> Result<Uploaded> {
        let numbers = [9, 6, 3][self as usize];
        ensure!(values.len().is_multiple_of(numbers), "`{field}` needs {numbers} numbers for each");
        let coordinates = gpu.guarded(&parse_all(field, values)?);
        Ok(Uploaded { kind: self, len: values.len() / numbers, coordinates })
    }
}

/// Triangles, boxes or points on the GPU.
struct Uploaded {
    kind: Kind,
    len: usize,
    coordinates: Guarded<f32>,
}

impl Uploaded {
    fn slice(&self) -> Slice<'_> {
        self.coordinates.slice_of(self.len)
    }

    fn primitives(&self) -> Primitives<'_> {
        match self.kind {
            Kind::Triangles => Primitives::triangles(self.coordinates.slice_of(3 * self.len)),
            Kind::Boxes => Primitives::boxes(self.slice()),
            Kind::Points => Primitives::points(self.slice()),
        }
    }
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let scene = self.kind.upload(gpu, "primitives", &self.primitives)?;
        let (bvh, primitives) = (Bvh::new(&gpu.context)?, scene.primitives());
        let tree = gpu.dirty::<Node>(primitives.node_capacity());
        let nodes = tree.slice();
        if let Some(built_on) = &self.built_on {
            let before = self.kind.upload(gpu, "built_on", built_on)?;
            run_on_garbage!(gpu, bvh.build(before.primitives(), nodes))?;
            run_on_garbage!(gpu, bvh.refit(primitives, nodes))?;
        } else {
            run_on_garbage!(gpu, bvh.build(primitives, nodes))?;
        }
        check_tree(gpu, &read(&tree)?)?;

        match &self.query {
            Query::Rays { rays, expected } => {
                let numbers = parse_all::<f32>("rays", rays)?;
                let rays: &[[[f32; 3]; 2]] =
                    try_cast_slice(&numbers).ok().context("`rays` needs 6 numbers for each")?;
                let rays =
                    gpu.guarded(&Vec::from_iter(rays.iter().map(|it| Ray::new(it[0], it[1]))));
                let [closest, any] = [(); 2].map(|()| gpu.dirty::<Hit>(numbers.len() / 6));
                run_on_garbage!(
                    gpu,
                    bvh.closest_hits(nodes, primitives, rays.slice(), closest.slice())
                )?;
                run_on_garbage!(gpu, bvh.any_hits(nodes, primitives, rays.slice(), any.slice()))?;
                let closest = Vec::from_iter(read(&closest)?.iter().map(|it| it.t));
                let agrees = |(any, closest): (&Hit, &f32)| {
                    any.t >= *closest && any.t.is_finite() == closest.is_finite()
                };
                ensure!(
                    read(&any)?.iter().zip(&closest).all(agrees),
                    "any-hit contradicts closest-hit"
                );
                expect_distances(&closest, expected)
            }
            Query::Closest { points, expected } => {
                let points = Kind::Points.upload(gpu, "points", points)?;
                let found = gpu.dirty::<ClosestPoint>(points.len);
                run_on_garbage!(
                    gpu,
                    bvh.closest_points(nodes, primitives, points.slice(), found.slice())
                )?;
                expect_distances(
                    &Vec::from_iter(read(&found)?.iter().map(|it| it.distance)),
                    expected,
                )
            }
            Query::Nearest { points, k, expected } => {
                let points = Kind::Points.upload(gpu, "points", points)?;
                let found = Operand::<u32>::blank(gpu, "neighbours", expected.len()).0;
                run_on_garbage!(gpu, bvh.nearest(nodes, points.slice(), *k, found.slice()))?;
                found.expect(expected)
            }
            Query::Radius { points, radius, offsets, expected } => {
                let points = Kind::Points.upload(gpu, "points", points)?;
                let lists = Lists::new(gpu, points.len, entries(offsets, expected)?);
                let [offsets, indices, total] = lists.outputs();
                lists.expect(
                    gpu,
                    bvh.within_radius(nodes, points.slice(), *radius, offsets, indices, total),
                )
            }
            Query::Overlap { boxes, offsets, expected } => {
                let boxes = Kind::Boxes.upload(gpu, "boxes", boxes)?;
                let lists = Lists::new(gpu, boxes.len, entries(offsets, expected)?);
                let [offsets, indices, total] = lists.outputs();
                lists.expect(gpu, bvh.overlaps(nodes, boxes.primitives(), offsets, indices, total))
            }
            Query::Pairs { expected } => {
                let pairs = expected.chunks_exact(2).map(|pair| [pair[1], pair[0]]);
                let lists = Lists::new(gpu, scene.len, pairs.collect());
                let [offsets, indices, total] = lists.outputs();
                lists.expect(gpu, bvh.overlapping_pairs(nodes, primitives, offsets, indices, total))
            }
        }
    }
}

fn read<T: Pod>(output: &Guarded<T>) -> Result<Vec<T>> {
    output.try_read().context("a write outside an output")
}

/// Fails unless the statistics find the tree sound, with as many leaves as its header says.
fn check_tree(gpu: &Gpu, nodes: &[Node]) -> Result<()> {
    let leaves = nodes[1].children as usize;
    let tree = nodes.get(..2 * leaves).context("the header has too many leaves")?;
    let (inspector, format) =
        (Inspector::new(&gpu.context)?, Format::binary_as(NodeLayout::UPSWEEP));
    let report = pollster::block_on(inspector.inspect_slice(&gpu.queue, format, tree))?;
    ensure!(report.is_sound(), "the tree has the faults {:?}", report.faults);
    ensure!(report.leaves == leaves as u64, "the tree has {} leaves, not {leaves}", report.leaves);
    Ok(())
}

/// Fails unless each distance is the expected one, within 1e-4 × (1 + distance).
fn expect_distances(found: &[f32], expected: &[Value]) -> Result<()> {
    let expected = parse_all::<f64>("expected", expected)?;
    ensure!(found.len() == expected.len(), "`expected` needs one number for each query");
    for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
        let error = (f64::from(found) - expected).abs();
        let is_close =
            f64::from(found) == expected || (error.is_finite() && error <= 1e-4 * (1.0 + expected));
        ensure!(is_close, "query {at} gives {found}, not {expected}");
    }
    Ok(())
}

/// Turns lists into entries of a query and a primitive.
fn entries(offsets: &[u32], indices: &[u32]) -> Result<Vec<[u32; 2]>> {
    let mut entries = Vec::new();
    for (query, ends) in (0..).zip(offsets.windows(2)) {
        let list = indices
            .get(ends[0] as usize..ends[1] as usize)
            .context("the offsets are out of range")?;
        entries.extend(list.iter().map(|&primitive| [query, primitive]));
    }
    Ok(entries)
}

/// The outputs of a query that makes lists, with room for just the expected entries.
struct Lists {
    offsets: Guarded<u32>,
    indices: Guarded<u32>,
    total: Operand<u32>,
    expected: Vec<[u32; 2]>,
}

impl Lists {
    fn new(gpu: &Gpu, queries: usize, mut expected: Vec<[u32; 2]>) -> Self {
        expected.sort_unstable();
        let total = Operand::blank(gpu, "total", 1).0;
        Self {
            offsets: gpu.dirty(queries + 1),
            indices: gpu.dirty(expected.len()),
            total,
            expected,
        }
    }

    fn outputs(&self) -> [Slice<'_>; 3] {
        [self.offsets.slice(), self.indices.slice(), self.total.slice()]
    }

    fn expect(&self, gpu: &Gpu, query: ListQuery<'_>) -> Result<()> {
        run_on_garbage!(gpu, query)?;
        self.total.expect(&[self.expected.len() as u32])?;
        let mut found = entries(&read(&self.offsets)?, &read(&self.indices)?)?;
        found.sort_unstable();
        ensure!(found == self.expected, "the queries and their primitives are {found:?}");
        Ok(())
    }
}
