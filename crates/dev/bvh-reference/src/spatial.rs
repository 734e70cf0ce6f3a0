//! The CPU references for `upsweep-bvh`: a check of a whole tree, and brute force for every query. Distances are
//! computed in `f64`, by other formulas than the shaders use.

use anyhow::{Result, bail, ensure};
use upsweep_bvh::host::Triangle;
use upsweep_bvh::{Aabb, ClosestPoint, Hit, NONE, Node, Ray};

/// The box of each primitive, or `None` for one that is left out.
pub type Boxes = [Option<Aabb>];
type Vector = [f64; 3];

/// How far a barycentric weight may be from zero for a ray to count as passing through an edge.
const EDGE: f64 = 1e-3;

/// Returns the box around `corners`, unless one of them is not finite.
pub fn box_around(corners: &[[f32; 3]]) -> Option<Aabb> {
    let flushed = |it: f32| if it.is_normal() { it } else { 0.0 };
    let along = |axis: usize| corners.iter().map(move |corner| flushed(corner[axis]));
    corners.as_flattened().iter().all(|it| it.is_finite()).then(|| Aabb {
        lower: [0, 1, 2].map(|axis| along(axis).fold(f32::MAX, f32::min)),
        upper: [0, 1, 2].map(|axis| along(axis).fold(f32::MIN, f32::max)),
    })
}

/// Returns the inner node above the pair that starts at `children`.
pub fn parent_of(nodes: &[Node], children: usize) -> Node {
    let (left, right) = (nodes[children], nodes[children + 1]);
    Node {
        lower: [0, 1, 2].map(|axis| left.lower[axis].min(right.lower[axis])),
        children: children as u32,
        upper: [0, 1, 2].map(|axis| left.upper[axis].max(right.upper[axis])),
        primitive: left.primitive.min(right.primitive),
    }
}

/// Fails unless `nodes` starts with a tree of the documented layout whose leaves are exactly `boxes`. Returns the
/// summed area of its inner nodes over the root's.
pub fn check_tree(nodes: &[Node], boxes: &Boxes) -> Result<f64> {
    let (leaves, header) = (nodes[1].children as usize, nodes[1]);
    ensure!(header.primitive == NONE && 2 * leaves <= nodes.len(), "the header is {header:?}");
    let area = |node: Node| {
        let [x, y, z] = minus(wide(node.upper), wide(node.lower));
        x * (y + z) + y * z
    };
    let (mut is_seen, mut reached, mut inner_area) = (vec![false; boxes.len()], 0, 0.0);
    let mut stack = Vec::from_iter((leaves > 0).then_some((0, 1)));
    while let Some((index, level)) = stack.pop() {
        let (node, children) = (nodes[index], nodes[index].children as usize);
        ensure!(level <= 64, "node {index} is on level {level}");
        if node.children == Node::LEAF {
            let primitive = (node.primitive & !Node::ABSENT) as usize;
            let own = (node.primitive < Node::ABSENT)
                .then_some(Aabb { lower: node.lower, upper: node.upper });
            ensure!(own == boxes.get(primitive).copied().flatten(), "leaf {index} is {node:?}");
            let is_repeated =
                is_seen.get_mut(primitive).is_some_and(|it| std::mem::replace(it, true));
            ensure!(!is_repeated, "primitive {primitive} is in two leaves");
            reached += 1;
            continue;
        }
        let is_placed = children % 2 == 0 && children > index && children < 2 * leaves;
        ensure!(is_placed && node == parent_of(nodes, children), "node {index} is {node:?}");
        inner_area += area(node);
        stack.extend([(children, level + 1), (children + 1, level + 1)]);
    }
    ensure!(reached == leaves, "the tree has {reached} leaves, but its header says {leaves}");
    let missing = (0..boxes.len()).find(|&it| boxes[it].is_some() && !is_seen[it]);
    ensure!(missing.is_none(), "primitive {missing:?} is in no leaf");
    Ok(inner_area / area(nodes[0]))
}

fn wide(vector: [f32; 3]) -> Vector {
    vector.map(f64::from)
}

fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn plus_times(a: Vector, factor: f64, b: Vector) -> Vector {
    [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]]
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// Returns the point of a triangle with the weights `u` and `v`. Fails if the triangle or the weights are out of range.
fn point_of(triangles: &[Triangle], primitive: u32, [u, v]: [f32; 2]) -> Result<Vector> {
    let Some(triangle) = triangles.get(primitive as usize) else {
        bail!("there is no triangle {primitive}")
    };
    ensure!(u >= 0.0 && v >= 0.0 && u + v <= 1.00001, "the weights are {u} and {v}");
    let [a, b, c] = triangle.map(wide);
    Ok(plus_times(plus_times(a, u.into(), minus(b, a)), v.into(), minus(c, a)))
}

/// Returns how far apart two results near `point` on a triangle may be, for the rounding of `f32`.
fn slack(triangle: Triangle, point: Vector) -> f64 {
    1e-5 * triangle.map(|it| length(minus(wide(it), point))).into_iter().fold(0.0, f64::max)
}

/// Returns the `t` at which a ray passes clearly through the inside of a triangle, by Möller and Trumbore's test.
fn clear_hit(triangle: &Triangle, ray: &Ray) -> Option<f64> {
    let [a, b, c] = triangle.map(wide);
    let (ab, ac, from_a, direction) =
        (minus(b, a), minus(c, a), minus(wide(ray.origin), a), wide(ray.direction));
    let (p, q) = (cross(direction, ac), cross(from_a, ab));
    let [t, u, v] = [dot(ac, q), dot(from_a, p), dot(direction, q)].map(|it| it / dot(ab, p));
    let is_in_range =
        t > f64::from(ray.t_min.max(0.0)) + 1e-4 * t.abs() && t * 1.0001 < ray.t_max.into();
    (u > EDGE && v > EDGE && u + v < 1.0 - EDGE && is_in_range).then_some(t)
}

/// Fails unless `hit` is a miss, or a point that lies both on its triangle and within the ray's range.
pub fn check_hit_is_real(triangles: &[Triangle], ray: &Ray, hit: &Hit) -> Result<()> {
    if *hit == (Hit { t: f32::INFINITY, primitive: NONE, u: 0.0, v: 0.0 }) {
        return Ok(());
    }
    let on_ray = plus_times(wide(ray.origin), hit.t.into(), wide(ray.direction));
    let gap = length(minus(point_of(triangles, hit.primitive, [hit.u, hit.v])?, on_ray));
    let is_near = gap <= 10.0 * slack(triangles[hit.primitive as usize], wide(ray.origin));
    ensure!(is_near && (ray.t_min..=ray.t_max).contains(&hit.t), "{ray:?} has no {hit:?}");
    Ok(())
}

/// Fails if the ray clearly hits a triangle before `t`, which is infinite for a miss.
pub fn check_no_hit_before(triangles: &[Triangle], ray: &Ray, t: f32) -> Result<()> {
    let is_earlier = |it: &Triangle| clear_hit(it, ray).is_some_and(|own| own * 1.0001 < t.into());
    let earlier = triangles.iter().position(is_earlier);
    ensure!(earlier.is_none(), "{ray:?} hits triangle {earlier:?} before {t}");
    Ok(())
}

fn distance_to_triangle(triangle: &Triangle, point: Vector) -> f64 {
    let [a, b, c] = triangle.map(|it| minus(wide(it), point));
    let (normal, edges) = (cross(minus(b, a), minus(c, a)), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| dot(cross(from, to), normal) > 0.0) {
        return dot(a, normal).abs() / length(normal);
    }
    let to_edge = |(from, to): (Vector, Vector)| {
        let edge = minus(to, from);
        length(plus_times(
            from,
            (-dot(from, edge) / dot(edge, edge).max(1e-300)).clamp(0.0, 1.0),
            edge,
        ))
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// Fails unless `closest` is the record for "none", or a point of its triangle at its distance from `point`.
pub fn check_closest_is_real(
    triangles: &[Triangle],
    point: [f32; 3],
    closest: &ClosestPoint,
) -> Result<()> {
    if *closest
        == (ClosestPoint {
            distance: f32::INFINITY,
            primitive: NONE,
            ..bytemuck::Zeroable::zeroed()
        })
    {
        return Ok(());
    }
    let on_triangle = point_of(triangles, closest.primitive, [closest.u, closest.v])?;
    let slack = slack(triangles[closest.primitive as usize], wide(point));
    let is_there =
        length(minus(on_triangle, wide(closest.point))) <= slack + 1e-6 * length(on_triangle);
    let is_so_far =
        (length(minus(on_triangle, wide(point))) - f64::from(closest.distance)).abs() <= slack;
    ensure!(is_there && is_so_far, "{point:?} has no {closest:?}");
    Ok(())
}

/// Fails if a finite triangle is clearly closer to `point` than `distance`.
pub fn check_none_closer(triangles: &[Triangle], point: [f32; 3], distance: f32) -> Result<()> {
    let is_closer = |it: &Triangle| {
        let own = distance_to_triangle(it, wide(point));
        own < distance.into()
            && box_around(it).is_some()
            && own + slack(*it, wide(point)) < distance.into()
    };
    let closer = triangles.iter().position(is_closer);
    ensure!(closer.is_none(), "triangle {closer:?} is closer to {point:?} than {distance}");
    Ok(())
}

/// Returns the distance from a point to a box, which is NaN if the point is not finite.
pub fn distance_to_box(aabb: &Aabb, point: [f32; 3]) -> f64 {
    let inside = [0, 1, 2].map(|axis| point[axis].clamp(aabb.lower[axis], aabb.upper[axis]));
    let distance = length(minus(wide(inside), wide(point)));
    if distance.is_finite() { distance } else { f64::NAN }
}

/// Returns whether two boxes overlap or touch.
pub fn overlap(a: &Aabb, b: &Aabb) -> bool {
    (0..3).all(|axis| a.lower[axis] <= b.upper[axis] && b.lower[axis] <= a.upper[axis])
}

/// Returns the `k` nearest boxes within `most` of `point` with their distances, filled up with [`NONE`] at infinity.
pub fn nearest(boxes: &Boxes, point: [f32; 3], k: usize, most: f32) -> Vec<(f64, u32)> {
    let mut best = vec![(f64::INFINITY, NONE); k];
    for (index, aabb) in (0..).zip(boxes) {
        let distance = aabb.map_or(f64::NAN, |it| distance_to_box(&it, point));
        if distance <= most.into() && distance < best[k - 1].0 {
            best.insert(best.partition_point(|it| it.0 <= distance), (distance, index));
            best.pop();
        }
    }
    best
}

/// Returns the indices of the boxes for which `is_wanted` holds.
pub fn all_where(boxes: &Boxes, is_wanted: impl Fn(&Aabb) -> bool) -> Vec<u32> {
    (0..).zip(boxes).filter(|(_, it)| it.as_ref().is_some_and(&is_wanted)).map(|it| it.0).collect()
}
