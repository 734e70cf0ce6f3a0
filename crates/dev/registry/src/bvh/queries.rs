//! The cases that query a BVH. Their size is the number of queries. Operand 0 is always the primitives, and operand 1
//! the nodes. The tests query a tree that the CPU has built, and the benchmark first replaces it by the GPU's.
//!
//! Every hit and closest point is checked to be real, and every list to be complete. That no better hit, point or
//! neighbour exists takes brute force, and is checked for an even sample of the queries.

use anyhow::ensure;
use rayon::prelude::*;
use upsweep_bvh::host::Triangle;
use upsweep_bvh::{Aabb, Bvh, ClosestPoint, Error, Hit, NONE, Node, Primitives};
use upsweep_bvh_reference::scenes::{
    Mesh, lattice_box, leaves_where, plain_tree, point_in, ray_in,
};
use upsweep_bvh_reference::spatial::{self, box_around, distance_to_box, overlap};
use upsweep_kernels::internal::one_after_another;
use upsweep_testkit::Rng;

use super::{case, check_blank, checked, input, plan_build};
use crate::Depth::{Contracts, Smoke};
use crate::Operand::Output;
use crate::workload::{Planned, Setup, Size, Workload, planned};
use crate::{Case, Operand};

/// The number of queries that are checked by brute force.
const SAMPLE: usize = 64;
/// The entries of the lists that there is room for, for each query.
const ROOM: usize = 16;
const RADIUS: f32 = 2.0;

pub(super) fn cases() -> Vec<Case> {
    let ball = |size: Size| Mesh::ball(size.len).triangles();
    vec![
        case("bvh_rays_ball", move |it| rays(it, ball(it), false))
            .timed(&[14, 20], &[])
            .tested(Smoke),
        case("bvh_closest_ball", move |it| closest(it, ball(it))).tested(Contracts).at(300),
        case("bvh_nearest_5", |it| nearest(it, 5)).timed(&[20], &[]).tested(Smoke),
        Case {
            largest_operand: Box::new(|n| 256 * n),
            ..case("bvh_nearest_64", |it| nearest(it, 64))
        }
        .timed(&[18], &[]),
        case("bvh_within", |it| lists(it, false)).timed(&[20], &[]),
        case("bvh_pairs", |it| lists(it, true)).timed(&[14, 20], &[]).tested(Smoke),
    ]
}

/// Returns the nodes of a query: the CPU's tree for a test, and room for the GPU's for the benchmark.
fn nodes_over(size: Size, boxes: &[Aabb]) -> Operand {
    match size.is_timed() {
        true => checked(2 * boxes.len(), |_: &[Node]| Ok(())),
        false => input(&plain_tree(boxes)),
    }
}

/// Plans the build of operand 1 over the boxes in operand 0.
fn plan_build_of_boxes(on: &Setup<'_>) -> Result<Planned, Error> {
    let bvh = Bvh::new(on.context)?;
    planned!(on, bvh.build(Primitives::boxes(on.elements(0, 6)), on.elements(1, 8)))
}

/// Returns the operands of a mesh and its tree, and the box around the mesh.
fn mesh_operands(size: Size, triangles: &[Triangle]) -> (Vec<Operand>, Aabb) {
    let boxes = Vec::from_iter(triangles.iter().flat_map(|it| box_around(it)));
    let space = box_around(triangles.as_flattened()).expect("the mesh is finite");
    (vec![input(triangles), nodes_over(size, &boxes)], space)
}

fn is_sampled(index: usize, size: Size) -> bool {
    index.is_multiple_of(size.len.div_ceil(SAMPLE))
}

/// Casts rays from uniform places in the mesh's box, in uniform directions.
pub(super) fn rays(size: Size, triangles: Vec<Triangle>, takes_any: bool) -> Workload {
    let ((mut operands, space), rng) = (mesh_operands(size, &triangles), &mut Rng::with_seed(2));
    let rays = Vec::from_iter((0..size.len).map(|_| ray_in(rng, &space)));
    operands.push(input(&rays));
    operands.push(checked(size.len, move |hits: &[Hit]| {
        hits[..size.live].par_iter().zip(&rays).enumerate().try_for_each(
            |(index, (hit, ray))| {
                if is_sampled(index, size) && (!takes_any || hit.primitive == NONE) {
                    spatial::check_no_hit_before(&triangles, ray, hit.t)?;
                }
                spatial::check_hit_is_real(&triangles, ray, hit)
            },
        )?;
        check_blank(&hits[size.live..], size)
    }));
    let workload = Workload::new("bvh_rays", operands, move |on| {
        let (bvh, mesh) = (Bvh::new(on.context)?, Primitives::triangles(on.elements(0, 3)));
        let start = if takes_any { Bvh::any_hits } else { Bvh::closest_hits };
        planned!(on, start(&bvh, on.elements(1, 8), mesh, on.elements(2, 8), on.elements(3, 4)))
    });
    Workload { untimed: Some(plan_build), ..workload }
}

/// Finds the closest points to uniform places in the mesh's box.
pub(super) fn closest(size: Size, triangles: Vec<Triangle>) -> Workload {
    let ((mut operands, space), rng) = (mesh_operands(size, &triangles), &mut Rng::with_seed(3));
    let points = Vec::from_iter((0..size.len).map(|_| point_in(rng, &space)));
    operands.push(input(&points));
    operands.push(checked(size.len, move |found: &[ClosestPoint]| {
        found[..size.live].par_iter().zip(&points).enumerate().try_for_each(
            |(index, (closest, &point))| {
                ensure!(closest.primitive != NONE, "point {index} has found nothing");
                if is_sampled(index, size) {
                    spatial::check_none_closer(&triangles, point, closest.distance)?;
                }
                spatial::check_closest_is_real(&triangles, point, closest)
            },
        )?;
        check_blank(&found[size.live..], size)
    }));
    let workload = Workload::new("bvh_closest", operands, |on| {
        let (bvh, mesh) = (Bvh::new(on.context)?, Primitives::triangles(on.elements(0, 3)));
        planned!(
            on,
            bvh.closest_points(on.elements(1, 8), mesh, on.elements(2, 3), on.elements(3, 8))
        )
    });
    Workload { untimed: Some(plan_build), ..workload }
}

/// Returns boxes on a lattice with eight places for each, and sides of up to `extent`.
fn lattice(size: Size, extent: u32) -> Vec<Aabb> {
    let (rng, side) = (&mut Rng::with_seed(4), (8.0 * size.len as f64).cbrt() as u32);
    (0..size.len).map(|_| lattice_box(rng, side, extent)).collect()
}

/// Returns the rows of the `k` nearest of some points to each of them, given as boxes without extent.
fn neighbours_of(size: Size, points: Vec<Aabb>, k: usize) -> Operand {
    let boxes = Vec::from_iter(points.iter().copied().map(Some));
    checked(size.len * k, move |found: &[u32]| {
        found.par_chunks(k).take(size.live).enumerate().try_for_each(|(index, row)| {
            let point = points[index].lower;
            let distance = |&it: &u32| {
                points.get(it as usize).map_or(f64::INFINITY, |it| distance_to_box(it, point))
            };
            let distances = Vec::from_iter(row.iter().map(distance));
            ensure!(
                distances[0] == 0.0 && distances.is_sorted_by(|a, b| *a <= b * 1.00001),
                "row {index} is {row:?}"
            );
            if is_sampled(index, size) {
                let right = spatial::nearest(&boxes, point, k, f32::INFINITY);
                ensure!(
                    distances.iter().zip(right).all(|(a, b)| *a <= b.0 * 1.00001),
                    "row {index} is {row:?}"
                );
            }
            Ok(())
        })?;
        check_blank(&found[size.live * k..], size)
    })
}

fn nearest(size: Size, k: u32) -> Workload {
    let boxes = lattice(size, 0);
    let points = Vec::from_iter(boxes.iter().map(|it| it.lower));
    let mut operands = vec![input(&points), nodes_over(size, &boxes)];
    operands.push(neighbours_of(size, boxes, k as usize));
    let workload = Workload::new("bvh_nearest", operands, move |on| plan_nearest(on, k));
    Workload { untimed: Some(plan_build_of_points), ..workload }
}

/// Builds a tree over the centres of the triangles and finds the eight nearest to each, all within the time.
pub(super) fn nearest_centres(triangles: &[Triangle]) -> Workload {
    let centre = |[a, b, c]: &Triangle| [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0);
    let points = Vec::from_iter(triangles.iter().map(centre));
    let boxes = Vec::from_iter(points.iter().map(|&it| Aabb { lower: it, upper: it }));
    let size = Size { len: points.len(), live: points.len(), blank: 0 };
    let operands = vec![input(&points), nodes_over(size, &boxes), neighbours_of(size, boxes, 8)];
    Workload::new("bvh_nearest", operands, |on| {
        let (build, query) = (plan_build_of_points(on)?, plan_nearest(on, 8)?);
        let plan = one_after_another(vec![build.plan, query.plan]).expect("there are two");
        Ok(Planned { plan, scratch_bytes: build.scratch_bytes.max(query.scratch_bytes) })
    })
}

fn plan_build_of_points(on: &Setup<'_>) -> Result<Planned, Error> {
    let bvh = Bvh::new(on.context)?;
    planned!(on, bvh.build(Primitives::points(on.elements(0, 3)), on.elements(1, 8)))
}

fn plan_nearest(on: &Setup<'_>, k: u32) -> Result<Planned, Error> {
    let bvh = Bvh::new(on.context)?;
    planned!(on, bvh.nearest(on.elements(1, 8), on.elements(0, 3), k, on.words[2]))
}

/// Lists the overlapping pairs among some boxes, or else the boxes near each one's lower corner.
fn lists(size: Size, finds_pairs: bool) -> Workload {
    let boxes = lattice(size, 2);
    let tree = plain_tree(&boxes);
    let list = |index: usize| match finds_pairs {
        true => {
            let all = leaves_where(&tree, |it| overlap(it, &boxes[index]));
            all.into_iter().filter(|&it| it < index as u32).collect()
        }
        false => leaves_where(&tree, |it| distance_to_box(it, boxes[index].lower) <= RADIUS.into()),
    };
    let lists: Vec<Vec<u32>> = (0..size.live).into_par_iter().map(list).collect();
    let lengths =
        Vec::from_iter((0..size.len).map(|it| lists.get(it).map_or(0, |it| it.len() as u32)));
    let offsets = upsweep_testkit::prefixes(&lengths, 0, u32::wrapping_add);
    let total = Output(vec![offsets[size.len]]);
    let indices = checked(ROOM * size.len, move |mut found: &[u32]| {
        for (index, list) in lists.iter().enumerate() {
            let mut own = found.split_off(..list.len()).unwrap_or_default().to_vec();
            own.sort_unstable();
            ensure!(own == *list, "list {index} is {own:?}, not {list:?}");
        }
        check_blank(found, size)
    });
    let operands = vec![input(&boxes), nodes_over(size, &boxes), Output(offsets), indices, total];
    let workload = Workload::new("bvh_lists", operands, move |on| {
        let (bvh, boxes, nodes) = (Bvh::new(on.context)?, on.elements(0, 6), on.elements(1, 8));
        let [offsets, indices, total] = [2, 3, 4].map(|it| on.words[it]);
        match finds_pairs {
            true => {
                planned!(
                    on,
                    bvh.overlapping_pairs(nodes, Primitives::boxes(boxes), offsets, indices, total)
                )
            }
            false => {
                planned!(
                    on,
                    bvh.within_radius(nodes, boxes.field(24, 0), RADIUS, offsets, indices, total)
                )
            }
        }
    });
    Workload { untimed: Some(plan_build_of_boxes), ..workload }
}
