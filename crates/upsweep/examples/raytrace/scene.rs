//! The mesh to draw, from a file or made here, and the camera. Every mesh is moved and scaled to fit a ball of radius 1
//! around the origin, so that one camera serves them all.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};

use crate::common::obj::Mesh;

pub(crate) struct Scene {
    pub(crate) vertices: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
}

impl Scene {
    /// Takes the triangles of a file. Fails if it has none.
    pub(crate) fn of(mesh: &Mesh) -> Result<Self> {
        ensure!(!mesh.triangles.is_empty(), "it has no faces: a mesh has lines such as `f 1 2 3`");
        Ok(Self::fitted(&mesh.positions, mesh.triangles.clone()))
    }

    /// Makes a knot with a ring of balls around it.
    pub(crate) fn knot() -> Self {
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        // Adds the surface that `at` makes of two angles, as a grid of quads that is closed in both directions.
        let mut add = |[columns, rows]: [u32; 2], at: &dyn Fn(f64, f64) -> [f64; 3]| {
            let first = positions.len() as u32;
            let vertex = |column, row| first + column % columns * rows + row % rows;
            for (column, row) in (0..columns * rows).map(|it| (it / rows, it % rows)) {
                let angle = |step, steps| TAU * f64::from(step) / f64::from(steps);
                positions.push(at(angle(column, columns), angle(row, rows)));
                let (own, opposite) = (vertex(column, row), vertex(column + 1, row + 1));
                triangles.push([own, vertex(column + 1, row), opposite]);
                triangles.push([own, opposite, vertex(column, row + 1)]);
            }
        };
        add([700, 40], &|along, around| {
            let (radius, height) = (2.0 + (7.0 * along).cos(), 1.45 + (7.0 * along).sin());
            let (radius, height) = (radius + 0.45 * around.cos(), height + 0.45 * around.sin());
            [radius * (3.0 * along).cos(), height, radius * (3.0 * along).sin()]
        });
        for ball in 0..21 {
            let (place, size) =
                (TAU * f64::from(ball) / 21.0, [0.5, 0.25, 0.35][ball as usize % 3]);
            add([48, 24], &|longitude, turn| {
                // The last row must reach the lower pole. The quads that close the grid are then lines on the axis.
                let (across, height) = (turn * 12.0 / 23.0).sin_cos();
                let [x, z] =
                    [f64::cos, f64::sin].map(|it| 4.2 * it(place) + size * across * it(longitude));
                [x, size * (1.0 + height), z]
            });
        }
        Self::fitted(&positions, triangles)
    }

    /// Fits the triangles into the ball. That happens in `f64`, because a scan may lie far from the origin.
    fn fitted(positions: &[[f64; 3]], triangles: Vec<[u32; 3]>) -> Self {
        let used = || triangles.as_flattened().iter().map(|&it| positions[it as usize]);
        let centre = [0, 1, 2].map(|axis| {
            let end = |pick: fn(f64, f64) -> f64| used().map(|it| it[axis]).fold(f64::NAN, pick);
            end(f64::min).midpoint(end(f64::max))
        });
        let moved = |position: [f64; 3]| [0, 1, 2].map(|axis| position[axis] - centre[axis]);
        let radius = used()
            .map(moved)
            .map(|[x, y, z]| x.hypot(y).hypot(z))
            .fold(f64::MIN_POSITIVE, f64::max);
        let vertices =
            positions.iter().map(|&it| moved(it).map(|it| (it / radius) as f32)).collect();
        Self { vertices, triangles }
    }

    /// Adds a wide floor just under the mesh, on which its shadow falls.
    pub(crate) fn add_floor(&mut self) {
        let heights = self.triangles.as_flattened().iter().map(|&it| self.vertices[it as usize][1]);
        let (y, first) = (heights.fold(0.0, f32::min) - 1e-3, self.vertices.len() as u32);
        self.vertices.extend([[-4.0, y, -4.0], [4.0, y, -4.0], [4.0, y, 4.0], [-4.0, y, 4.0]]);
        self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|it| it.map(|corner| first + corner)));
    }
}

/// A pinhole camera, with the same layout as in `shade.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Camera {
    eye: [f32; 3],
    focal: f32,
    right: [f32; 4],
    up: [f32; 4],
    /// The width and the height of the picture, in pixels.
    pub(crate) size: [u32; 2],
    padding: [u32; 2],
}

impl Camera {
    /// Looks down at the origin from the side at `angle`, in radians from the z axis towards the x axis.
    pub(crate) fn around(angle: f32, size: [u32; 2]) -> Self {
        let ((x, z), (rise, level)) = (angle.sin_cos(), 0.5f32.sin_cos());
        Self {
            eye: [level * x, rise, level * z].map(|it| 4.0 * it),
            focal: 4.4,
            right: [z, 0.0, -x, 0.0],
            up: [-rise * x, level, -rise * z, 0.0],
            size,
            padding: [0; 2],
        }
    }
}
