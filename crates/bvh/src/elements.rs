//! The elements of the arrays that a tree's operations read and write. All but [`Aabb`] have the layout of the WGSL
//! struct with the same fields.

use bytemuck::{Pod, Zeroable};

/// The primitive of a result that has none, such as a ray that hits nothing.
pub const NONE: u32 = u32::MAX;

/// A node of a tree. A tree over `n` primitives is an array of `2n` nodes, with one primitive in each leaf.
///
/// - Node 0 is the root.
/// - Node 1 is a header, which is no part of the tree. Its `children` is the number of leaves, and its `primitive` is
///   [`NONE`]. An empty tree has two such nodes, and a count of zero.
/// - The other nodes come in pairs of siblings, which start at an even index and lie after their parent.
///
/// A tree has at most 64 levels, counting the root's and the leaves'. `upsweep-bvh-stats` reads it with
/// `NodeLayout::UPSWEEP`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The lower corner of the smallest box around the node's primitives.
    pub lower: [f32; 3],
    /// The index of the first of the two children, or [`Node::LEAF`].
    pub children: u32,
    /// The upper corner of the box.
    pub upper: [f32; 3],
    /// A leaf's primitive, perhaps with the bit [`Node::ABSENT`]. An inner node has the lower of its children's values.
    pub primitive: u32,
}

impl Node {
    /// The `children` of a leaf.
    pub const LEAF: u32 = u32::MAX;
    /// The bit of `primitive` with which a [refit](crate::Bvh::refit) marks a leaf that queries must skip.
    pub const ABSENT: u32 = 1 << 31;
}

/// An axis-aligned box of 24 bytes. Its faces belong to it, so boxes that touch also overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub lower: [f32; 3],
    /// The corner with the highest coordinates.
    pub upper: [f32; 3],
}

/// The points `origin + t * direction`, for `t` from `t_min` to `t_max` inclusive.
///
/// A ray hits nothing if its origin or its direction is not finite, if its direction is zero, or if a limit is NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    /// The point at which `t` is zero.
    pub origin: [f32; 3],
    /// The lowest `t` that counts as a hit. A negative value counts as zero.
    pub t_min: f32,
    /// The step for each unit of `t`, which may have any length.
    pub direction: [f32; 3],
    /// The highest `t` that counts as a hit, which may be infinite.
    pub t_max: f32,
}

impl Ray {
    /// Makes a ray that starts at its origin and has no end.
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }
}

/// Where a ray hits a triangle `a, b, c`, which is at `a + u * (b - a) + v * (c - a)`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    /// The ray's parameter at the hit, or infinity for a miss.
    pub t: f32,
    /// The triangle's index, or [`NONE`] for a miss.
    pub primitive: u32,
    /// The barycentric weight of the triangle's second vertex.
    pub u: f32,
    /// The barycentric weight of the triangle's third vertex.
    pub v: f32,
}

/// The point of a mesh that is closest to a query.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ClosestPoint {
    /// The point, or zeros if none was found.
    pub point: [f32; 3],
    /// The distance from the query to the point, or infinity if none was found.
    pub distance: f32,
    /// The barycentric weight of the triangle's second vertex.
    pub u: f32,
    /// The barycentric weight of the triangle's third vertex.
    pub v: f32,
    /// The index of the triangle on which the point lies, or [`NONE`].
    pub primitive: u32,
    /// Zero. WGSL rounds the struct's size up to a multiple of 16 bytes.
    pub padding: u32,
}
