//! Derives the table of marching cubes, which lists the triangles for each of the 256 ways in which a cell's eight
//! corners can be inside or outside.
//!
//! 1. On each face of the cell, the surface is a set of line segments, each from one edge of the face to another.
//! 2. The segments of all six faces join up into closed loops.
//! 3. Each loop is cut into a fan of triangles.
//!
//! An edge that the surface crosses is written as 8 × its inside corner + its outside corner.

use std::collections::BTreeMap;

/// The corners of each face, anticlockwise as seen from outside the cell. Bits 0, 1 and 2 of a corner's number are
/// its x, y and z.
const FACES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// Returns a row for each mask of inside corners. A row holds the number of vertices, and then the edge that each
/// vertex lies on. Every three vertices make a triangle.
pub(crate) fn triangles() -> [[u32; 16]; 256] {
    std::array::from_fn(|pattern| {
        let mut next_edge = face_crossings(pattern);
        let mut edges = Vec::new();
        while let Some((first, mut edge)) = next_edge.pop_first() {
            while let Some(next) = next_edge.remove(&edge).filter(|&next| next != first) {
                edges.extend([first, edge, next]);
                edge = next;
            }
        }
        let mut row = [edges.len() as u32; 16];
        row[1..=edges.len()].copy_from_slice(&edges);
        row
    })
}

/// Returns the segments on all faces, as a map from the edge where a segment starts to the edge where it ends. A
/// face's segments depend only on its own four corners, so neighbouring cells agree and the mesh has no cracks.
fn face_crossings(pattern: usize) -> BTreeMap<u32, u32> {
    let is_inside = |corner: u32| (pattern >> corner) & 1 == 1;
    let mut next_edge = BTreeMap::new();
    for face in FACES {
        let corner = |at: usize| face[at % 4];
        // Each run of inside corners around the face is cut off by one segment.
        for start in (0..4).filter(|&at| !is_inside(corner(at)) && is_inside(corner(at + 1))) {
            let end = start + (1..4).take_while(|step| is_inside(corner(start + step))).count();
            next_edge
                .insert(8 * corner(start + 1) + corner(start), 8 * corner(end) + corner(end + 1));
        }
    }
    next_edge
}
