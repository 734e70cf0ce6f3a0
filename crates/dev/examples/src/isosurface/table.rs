//! The table of marching cubes, derived by following the surface round a cell's faces.

use std::collections::BTreeMap;

/// Each face's corners, anticlockwise from outside. Bits 0, 1 and 2 of a corner are its x, y and z.
const FACES: [[u32; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// For each pattern of inside corners: the number of vertices, then the edge that each lies on, as
/// 8 × its inside corner + its outside corner.
pub(super) fn triangles() -> [[u32; 16]; 256] {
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

/// The edge at which the surface leaves a face, by the edge at which it enters. That depends on
/// the face alone, so neighbouring cells agree and the mesh has no cracks.
fn face_crossings(pattern: usize) -> BTreeMap<u32, u32> {
    let is_inside = |corner: u32| (pattern >> corner) & 1 == 1;
    let mut next_edge = BTreeMap::new();
    for face in FACES {
        let corner = |at: usize| face[at % 4];
        for start in (0..4).filter(|&at| !is_inside(corner(at)) && is_inside(corner(at + 1))) {
            let end = start + (1..4).take_while(|step| is_inside(corner(start + step))).count();
            next_edge
                .insert(8 * corner(start + 1) + corner(start), 8 * corner(end) + corner(end + 1));
        }
    }
    next_edge
}
