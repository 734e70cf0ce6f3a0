//! Computes the areas of the root and of the scene box on the host, from bytes that the kernels copy to the report.
//! It works in `f64`, because far from the origin a small box's planes could round to the same `f32`.

use std::array::from_fn;

use bytemuck::pod_read_unaligned;

use crate::format::TreeKind;

/// A lower and an upper corner.
type Corners = [[f64; 3]; 2];

/// Whether a box is finite and not inverted.
fn is_valid([lower, upper]: &Corners) -> bool {
    lower.iter().zip(upper).all(|(lower, upper)| (0.0..f64::INFINITY).contains(&(upper - lower)))
}

/// Returns the area of a box that has been grown by `margin` on every side, or 0 if the box is not valid.
fn area(corners: Corners, margin: f64) -> f64 {
    let [x, y, z] = from_fn(|axis| corners[1][axis] - corners[0][axis] + 2.0 * margin);
    if is_valid(&corners) { x * (y + z) + y * z } else { 0.0 }
}

/// Returns the area of a stored box, or 0 if it is inverted or not finite.
pub(crate) fn box_area(corners: [[f32; 3]; 2]) -> f64 {
    area(corners.map(|corner| corner.map(f64::from)), 0.0)
}

/// Returns the root's area, from the report's field `root`.
pub(crate) fn root_area(tree_kind: TreeKind, root: &[u8; 64]) -> f64 {
    match tree_kind {
        TreeKind::Qbvh6 => grown_union_area(root),
        TreeKind::Binary => box_area(pod_read_unaligned(&root[..24])),
    }
}

/// A QBVH6 node stores only its children's boxes. This function returns the area of their union, grown by 2^-23
/// times its largest absolute coordinate. `format/qbvh6.wgsl` describes the node's bytes.
fn grown_union_area(node: &[u8; 64]) -> f64 {
    let origin: [f32; 3] = pod_read_unaligned(&node[..12]);
    let step = |slot: usize, side: usize, axis: usize| node[28 + 12 * axis + 6 * side + slot];
    let slots =
        || (0..6).filter(|&slot| (0..3).all(|axis| step(slot, 0, axis) <= step(slot, 1, axis)));
    let plane = |axis: usize, step: Option<u8>| {
        let scale = 2f64.powi(i32::from(node[18 + axis] as i8) - 8);
        step.map_or(f64::NAN, |step| f64::from(origin[axis]) + f64::from(step) * scale)
    };
    let union: Corners = [
        from_fn(|axis| plane(axis, slots().map(|slot| step(slot, 0, axis)).min())),
        from_fn(|axis| plane(axis, slots().map(|slot| step(slot, 1, axis)).max())),
    ];
    let largest = union.as_flattened().iter().fold(0.0, |largest, plane| plane.abs().max(largest));
    area(union, largest * f64::from(f32::EPSILON))
}
