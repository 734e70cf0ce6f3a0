//! Generated inputs for the tests and the benchmark of `upsweep-bvh`, and a plain CPU tree over them.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use upsweep_bvh::host::Triangle;
use upsweep_bvh::{Aabb, NONE, Node, Ray};

use crate::spatial::parent_of;

/// An indexed mesh.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// The positions.
    pub vertices: Vec<[f32; 3]>,
    /// The three vertices of each triangle.
    pub indices: Vec<[u32; 3]>,
}

impl Mesh {
    /// Makes a closed, bumpy ball around the origin, of a radius from 0.8 to 1.2. It has at least `len` triangles, of
    /// which half of those at the poles have no area.
    pub fn ball(len: usize) -> Self {
        let rings = ((len as f64 / 4.0).sqrt().ceil() as u32).max(2);
        let vertex = |(ring, turn): (u32, u32)| {
            let (down, around) = (PI * ring as f32 / rings as f32, PI * turn as f32 / rings as f32);
            let width = if ring % rings == 0 { 0.0 } else { down.sin() };
            let radius = 1.0 + 0.2 * width * (5.0 * around).sin() * (7.0 * down).sin();
            [radius * width * around.cos(), radius * down.cos(), radius * width * around.sin()]
        };
        let grid =
            |rows| (0..rows).flat_map(move |ring| (0..2 * rings).map(move |turn| (ring, turn)));
        let quad = |(ring, turn): (u32, u32)| {
            let at = |down, right| (ring + down) * 2 * rings + (turn + right) % (2 * rings);
            [[at(0, 0), at(0, 1), at(1, 1)], [at(0, 0), at(1, 1), at(1, 0)]]
        };
        Self {
            vertices: grid(rings + 1).map(vertex).collect(),
            indices: grid(rings).flat_map(quad).collect(),
        }
    }

    /// Returns the triangles with their own vertices.
    pub fn triangles(&self) -> Vec<Triangle> {
        self.indices.iter().map(|corners| corners.map(|it| self.vertices[it as usize])).collect()
    }
}

/// Cuts each triangle into four at the middles of its edges, until there are at least `len`.
pub fn split_to(mut triangles: Vec<Triangle>, len: usize) -> Vec<Triangle> {
    let middle = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|axis| 0.5 * (a[axis] + b[axis]));
    while (1..len).contains(&triangles.len()) {
        let quarters = |&[a, b, c]: &Triangle| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        };
        triangles = triangles.iter().flat_map(quarters).collect();
    }
    triangles
}

/// Returns a point that is uniform in `space`.
pub fn point_in(rng: &mut Rng, space: &Aabb) -> [f32; 3] {
    [0, 1, 2].map(|axis| space.lower[axis] + rng.f32() * (space.upper[axis] - space.lower[axis]))
}

/// Returns a ray that starts at a uniform place in `space`, in a uniform direction.
pub fn ray_in(rng: &mut Rng, space: &Aabb) -> Ray {
    let (height, around) = (2.0 * rng.f32() - 1.0, TAU * rng.f32());
    let width = (1.0 - height * height).sqrt();
    Ray::new(point_in(rng, space), [width * around.cos(), height, width * around.sin()])
}

/// Returns a box at whole coordinates below `side`, with sides of up to `size`. Squared distances between such boxes
/// are exact in `f32`, and often tie.
pub fn lattice_box(rng: &mut Rng, side: u32, size: u32) -> Aabb {
    let lower = [(); 3].map(|()| rng.u32(..side) as f32);
    Aabb { lower, upper: lower.map(|it| it + rng.u32(..=size) as f32) }
}

/// Returns a tree over at least one box, whose nodes lie where a GPU's build would put them, so that a refit can take
/// it. It orders the boxes by recursive halving, and then merges neighbours.
pub fn plain_tree(boxes: &[Aabb]) -> Vec<Node> {
    let leaf = |(primitive, it): (u32, &Aabb)| Node {
        lower: it.lower,
        children: Node::LEAF,
        upper: it.upper,
        primitive,
    };
    let mut clusters = Vec::from_iter((0..).zip(boxes).map(leaf));
    order_by_halves(&mut clusters, 0);
    let header = Node { children: boxes.len() as u32, primitive: NONE, ..Node::default() };
    let (mut nodes, mut next_pair) = (vec![header; 2 * boxes.len()], boxes.len());
    while clusters.len() > 1 {
        let kept = if clusters.len() > 256 { 32 } else { 1 };
        let merge_tile = |tile: &[Node]| {
            let mut queue = std::collections::VecDeque::from(tile.to_vec());
            while queue.len() > kept {
                next_pair -= 1;
                nodes[2 * next_pair..][..2].fill_with(|| queue.pop_front().expect("there are two"));
                queue.push_back(parent_of(&nodes, 2 * next_pair));
            }
            queue
        };
        clusters = clusters.chunks(256).flat_map(merge_tile).collect();
    }
    nodes[0] = clusters[0];
    nodes
}

fn order_by_halves(nodes: &mut [Node], axis: usize) {
    if nodes.len() > 2 {
        let half = nodes.len().next_power_of_two() / 2;
        nodes.select_nth_unstable_by(half, |a, b| a.lower[axis].total_cmp(&b.lower[axis]));
        let (first, second) = nodes.split_at_mut(half);
        [first, second].into_iter().for_each(|part| order_by_halves(part, (axis + 1) % 3));
    }
}

/// Returns in ascending order the primitives of a tree's leaves for which `is_wanted` holds. It must also hold for
/// every box around such a leaf. This is for inputs that are too long for brute force.
pub fn leaves_where(nodes: &[Node], is_wanted: impl Fn(&Aabb) -> bool) -> Vec<u32> {
    let (mut stack, mut found) = (vec![0], Vec::new());
    while let Some(index) = stack.pop() {
        let Node { lower, children, upper, primitive } = nodes[index as usize];
        match is_wanted(&Aabb { lower, upper }) {
            true if children == Node::LEAF => found.push(primitive),
            true => stack.extend([children, children + 1]),
            false => {}
        }
    }
    found.sort_unstable();
    found
}
