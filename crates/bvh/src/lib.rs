//! Bounding volume hierarchies (BVHs) for wgpu: built, refitted and queried on the GPU.
//!
//! | To | Use |
//! |---|---|
//! | name triangles, boxes or points where they lie | [`Primitives`] |
//! | build a tree, or update it after its primitives have moved | [`Bvh::build`], [`Bvh::refit`] |
//! | cast rays at triangles | [`Bvh::closest_hits`], [`Bvh::any_hits`] |
//! | find the closest point on a mesh | [`Bvh::closest_points`] |
//! | find the k nearest primitives, or all within a radius | [`Bvh::nearest`], [`Bvh::within_radius`] |
//! | find all that overlap a box, or each other | [`Bvh::overlaps`], [`Bvh::overlapping_pairs`] |
//! | walk a tree in your own kernel | [`Walks`] |
//! | do any of that to host slices in one line | [`host`], or `blocking` on native targets |
//!
//! ```
//! use upsweep_bvh::{Bvh, Error, Gpu, Hit, Node, Primitives, Ray};
//!
//! let gpu = Gpu::open_blocking()?;
//! let vertices = gpu.upload(&[[0.0f32, 0.0, 4.0], [1.0, 0.0, 4.0], [1.0, 1.0, 4.0], [0.0, 1.0, 4.0]])?;
//! let indices = gpu.upload(&[0u32, 1, 2, 0, 2, 3])?;
//! let rays = gpu.upload(&[Ray::new([0.25, 0.75, 0.0], [0.0, 0.0, 1.0])])?;
//!
//! let mesh = Primitives::triangles(&vertices).indexed(&indices);
//! let (nodes, hits) = (gpu.with_capacity::<Node>(mesh.node_capacity())?, gpu.zeros::<Hit>(1)?);
//! let bvh = Bvh::new(&gpu)?;
//! gpu.run(&bvh.build(mesh, &nodes).plan()?);
//! gpu.run(&bvh.closest_hits(&nodes, mesh, &rays, &hits).plan()?);
//! assert_eq!(gpu.read_blocking(&hits)?, [Hit { t: 4.0, primitive: 1, u: 0.25, v: 0.5 }]);
//! # Ok::<(), Error>(())
//! ```

// A build goes from its builder in `tree` to `morton`, which orders the primitives, and then to its levels. The shaders
// are in shaders/bvh: start at build/levels.wgsl for the build, and at walks/walk.wgsl for the queries.

#[cfg(not(target_family = "wasm"))]
pub mod blocking;
mod elements;
pub mod host;
mod morton;
mod nodes;
mod primitives;
mod queries;
mod tree;
mod tuning;
mod walks;

pub use elements::{Aabb, ClosestPoint, Hit, NONE, Node, Ray};
pub use primitives::Primitives;
pub use queries::lists::ListQuery;
pub use queries::nearest::NearestQuery;
pub use queries::on_mesh::{ClosestPointQuery, RayQuery};
pub use tree::{Build, Bvh};
use upsweep_kernels::internal::{Profile, Variant};
pub use upsweep_kernels::{
    Array, Context, Count, CountOutput, Dispatch, Error, Gpu, Indices, Input, IntoSlice, Kernel,
    Operand, Operation, OutputFor, Overflow, Path, Plan, Requirements, Sequence, Slice, Untyped,
    View, requirements, wgpu,
};
pub use walks::Walks;

/// For Upsweep's own crates. Nothing here is covered by any promise of stability.
#[doc(hidden)]
pub mod internal {
    pub use crate::tuning::BvhTuning;
}

/// Returns the variants that shader validation compiles, with those of the sort and of the scan that the plans run.
#[doc(hidden)]
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let mut variants = [morton::variants(profile), walks::variants()].concat();
    for layout in nodes::Alignment::ALL {
        variants.extend(tree::variants(layout, profile));
        variants.extend(queries::variants(layout, profile));
    }
    variants.extend(upsweep_radix_sort::variants(profile));
    variants.extend(upsweep_scan::variants(profile));
    variants
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
