//! Blocking forms of the functions in [`host`](crate::host), for callers without an executor. They do not exist on
//! the web.
//!
//! ```
//! use upsweep_bvh::{Error, blocking};
//!
//! let points = [[0.0f32, 0.0, 0.0], [7.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
//! assert_eq!(blocking::nearest(&points, &[[6.0, 0.0, 0.0]], 2)?, [1, 2]);
//! # Ok::<(), Error>(())
//! ```

use upsweep_kernels::blocking;

use crate::host::{Lists, Primitive, Triangle};
use crate::{ClosestPoint, Hit, Node, Ray};

blocking! {
    build<P: Primitive>(primitives: &[P]) -> Vec<Node>;
    refit<P: Primitive>(primitives: &[P], nodes: &mut [Node]) -> ();
    closest_hits(triangles: &[Triangle], rays: &[Ray]) -> Vec<Hit>;
    any_hits(triangles: &[Triangle], rays: &[Ray]) -> Vec<Hit>;
    closest_points(triangles: &[Triangle], points: &[[f32; 3]]) -> Vec<ClosestPoint>;
    nearest<P: Primitive>(primitives: &[P], points: &[[f32; 3]], k: u32) -> Vec<u32>;
    within_radius<P: Primitive>(primitives: &[P], points: &[[f32; 3]], radius: f32) -> Lists;
    overlaps<P: Primitive, R: Primitive>(primitives: &[P], regions: &[R]) -> Lists;
    overlapping_pairs<P: Primitive>(primitives: &[P]) -> Lists;
}
