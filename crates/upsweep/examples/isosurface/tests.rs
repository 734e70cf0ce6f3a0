//! Checks the mesh by the properties that define it, such as being closed and enclosing the right volume. The tests
//! do not use the example's table, so they would notice a mistake in it.

use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::PI;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use upsweep::Gpu;

use crate::common::canvas::Canvas;
use crate::common::test_devices::both_paths;
use crate::histogram;
use crate::mesh::{extract, weld};
use crate::volume::{Size, Volume};

const LEVEL: f32 = 127.5;

type Point = [usize; 3];
/// An edge of the grid, as its lower voxel and the axis along which it runs.
type Edge = (Point, usize);

/// Lists the coordinates in a box of the given size, with x changing fastest.
fn points([x, y, z]: Point) -> impl Iterator<Item = Point> {
    (0..x * y * z).map(move |index| [index % x, index / x % y, index / x / y])
}

fn volume(size: Point, voxel: impl FnMut(Point) -> u8) -> Volume {
    Volume { size: Size(size.map(|side| side as u32)), voxels: points(size).map(voxel).collect() }
}

fn mesh(gpu: &Gpu, volume: &Volume, capacity: usize) -> (u32, Vec<[f32; 3]>) {
    extract(gpu, &Canvas::new(gpu, 64), volume, LEVEL, capacity).unwrap()
}

/// Finds the edge that a vertex lies on, which runs along the one axis where its coordinate is not whole.
fn edge_under(vertex: [f32; 3]) -> Edge {
    (vertex.map(|at| at as usize), vertex.iter().position(|at| at.fract() != 0.0).unwrap())
}

#[test]
fn noise_gives_a_closed_mesh_with_a_vertex_on_every_crossed_edge() {
    let size = [67, 15, 14];
    let mut rng = Rng::with_seed(1);
    // The border of the volume is outside, so the surface must be closed.
    let is_inner = |at: Point| (0..3).all(|axis| (1..size[axis] - 1).contains(&at[axis]));
    let volume = volume(size, |at| if is_inner(at) { rng.u8(..) } else { 0 });
    let value = |[x, y, z]: Point| f32::from(volume.voxels[(z * size[1] + y) * size[0] + x]);

    let (mut active, mut patterns, mut crossings) = (0, BTreeSet::new(), BTreeMap::new());
    for cell in points(size.map(|side| side - 1)) {
        let corner = |by: Point| value([0, 1, 2].map(|axis| cell[axis] + by[axis]));
        let pattern: Vec<_> = points([2; 3]).map(|by| corner(by) > LEVEL).collect();
        active += u32::from(pattern.contains(&true) && pattern.contains(&false));
        patterns.insert(pattern);
        for (axis, by) in [[1, 0, 0], [0, 1, 0], [0, 0, 1]].into_iter().enumerate() {
            let (from, to) = (value(cell), corner(by));
            if (from > LEVEL) != (to > LEVEL) {
                crossings.insert((cell, axis), cell[axis] as f32 + (LEVEL - from) / (to - from));
            }
        }
    }
    assert_eq!(patterns.len(), 256);

    for gpu in both_paths() {
        // The capacity is too small, so that the second submit is tested too.
        let (found, vertices) = mesh(gpu, &volume, 1000);
        assert_eq!(found, active);
        let edges: Vec<_> = vertices.iter().map(|&vertex| edge_under(vertex)).collect();
        assert!(edges.iter().collect::<BTreeSet<_>>().into_iter().eq(crossings.keys()));
        for (vertex, edge) in vertices.iter().zip(&edges) {
            assert!((vertex[edge.1] - crossings[edge]).abs() < 1e-4, "{vertex:?}");
        }
        // In a closed mesh, the triangles run along each side equally often in both directions.
        let mut unmatched = BTreeMap::new();
        for &[a, b, c] in edges.as_chunks().0 {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *unmatched.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
            }
        }
        assert!(unmatched.values().all(|&sides| sides == 0), "the mesh has a crack");
    }
}

#[test]
fn a_ball_has_its_volume_faces_outwards_and_is_drawn_as_a_disc() {
    let radius = 12.0;
    let ball = volume([33; 3], |at| {
        let [x, y, z] = at.map(|at| at as f32 - 16.0);
        (128.0 + 64.0 * (radius - x.hypot(y).hypot(z))) as u8
    });
    for gpu in both_paths() {
        let canvas = Canvas::new(gpu, 128);
        let (_, vertices) = extract(gpu, &canvas, &ball, LEVEL, 1 << 16).unwrap();
        // The signed volumes of the prisms under the triangles add up to the volume that the mesh encloses. The sum
        // is positive only if the triangles face outwards.
        let prism = |[a, b, c]: &[[f32; 3]; 3]| {
            let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            area / 2.0 * (a[2] + b[2] + c[2]) / 3.0
        };
        let enclosed: f32 = vertices.as_chunks().0.iter().map(prism).sum();
        assert!((enclosed / (4.0 / 3.0 * PI * radius.powi(3)) - 1.0).abs() < 0.01, "{enclosed}");

        // The volume's diagonal spans the picture.
        let disc = PI * (64.0 * radius / (16.0 * 3f32.sqrt())).powi(2);
        let covered =
            canvas.read(gpu).unwrap().pixels.into_iter().filter(|&it| it != [255; 4]).count();
        assert!((covered as f32 / disc - 1.0).abs() < 0.02, "{covered} pixels, not {disc}");
    }
}

#[test]
fn welding_shares_vertices_between_triangles() {
    let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|x| [x, 0.5, 0.25]);
    assert_eq!(weld(&[a, b, c, c, b, d]), (vec![a, b, c, d], vec![[0, 1, 2], [2, 1, 3]]));
}

#[test]
fn an_empty_volume_has_no_mesh() {
    for gpu in both_paths() {
        assert_eq!(mesh(gpu, &volume([3; 3], |_| 0), 3), (0, vec![]));
    }
}

#[test]
fn a_file_of_the_wrong_size_says_what_may_be_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scan_2x3x4_uint8.raw");
    let size = Size::in_name(&path).unwrap();
    assert_eq!(size, Size([2, 3, 4]));
    for (len, cause) in [(0, "truncated"), (23, "truncated"), (30, "header"), (48, "wider")] {
        fs::write(&path, vec![0; len]).unwrap();
        let error = Volume::read(&path, size).err().unwrap().to_string();
        assert!(error.contains("2x3x4 needs 24") && error.contains(cause), "{error}");
    }
    assert!(Size::in_name(Path::new("scan.raw")).unwrap_err().to_string().contains("--size"));
    for bad in ["4x4", "4x4x4x4", "1x4x4", "4x4x-4", "4x4x65536"] {
        assert!(bad.parse::<Size>().is_err(), "{bad}");
    }
}

#[test]
fn the_histogram_counts_every_voxel_of_an_odd_volume() {
    let (volume, mut expected) = (Volume::gyroid(Size([21, 23, 25])), vec![0; 256]);
    volume.voxels.iter().for_each(|&voxel| expected[usize::from(voxel)] += 1);
    for gpu in both_paths() {
        assert_eq!(histogram(gpu, &volume).unwrap(), expected);
    }
}
