//! Checks the GPU's thinning against the CPU's, and tests the grid, the comparison and the picture.

use crate::cloud::knot;
use crate::common::test_devices::{both_paths, tuned};
use crate::cpu::{compare, thin_on_cpu};
use crate::grid::{Cell, Grid};
use crate::render::before_and_after;
use crate::thin::thin;

#[test]
fn clouds_thin_as_on_the_cpu() {
    let far_from_origin = knot(3000).iter().map(|point| point.map(|it| it + 4e6)).collect();
    let cases = [
        (knot(30_000), None),
        (knot(30_000), Some(100.0)),
        (knot(3000), Some(1e-5)),
        (far_from_origin, Some(0.3)),
        (vec![[1.0, 2.0, 3.0]], None),
    ];
    for gpu in both_paths() {
        for (points, size) in &cases {
            let grid = Grid::around(points, *size).unwrap();
            let cells = thin(gpu, &grid, points).unwrap().cells;
            compare(&cells, &thin_on_cpu(points, grid.size), grid.extent).unwrap();
        }
    }
}

#[test]
fn a_cell_is_the_floor_of_the_position_over_the_size() {
    let points = [0.0, -0.25, 1.0, 0.5, -1.0].map(|x| [x, 0.0, 0.0]);
    let expected = [(-0.625, 2), (0.25, 2), (1.0, 1)];
    let expected = expected.map(|(x, points)| Cell { centroid: [x, 0.0, 0.0], points });
    let grid = Grid::around(&points, Some(1.0)).unwrap();
    assert_eq!(thin(tuned(), &grid, &points).unwrap().cells, expected);
}

#[test]
fn the_check_sees_a_lost_cell_a_lost_point_and_a_moved_centroid() {
    let cell = Cell { centroid: [0.5; 3], points: 2 };
    for wrong in [&[][..], &[Cell { points: 1, ..cell }], &[Cell { centroid: [0.5001; 3], ..cell }]]
    {
        assert!(compare(wrong, &[cell], 1.0).is_err(), "{wrong:?}");
    }
}

#[test]
fn a_cell_size_that_cannot_work_is_refused() {
    let cases = [(0.0, "positive"), (-1.0, "positive"), (f64::NAN, "positive"), (1e-9, "larger")];
    for (size, remedy) in cases {
        let message = Grid::around(&knot(10), Some(size)).unwrap_err().to_string();
        assert!(message.contains(remedy), "{message}");
    }
}

#[test]
fn a_single_point_is_drawn_in_the_middle_of_both_halves() {
    let points = [[7.0, -3.0, 1.0]];
    let picture = before_and_after(&Grid::around(&points, None).unwrap(), &points, &points);
    let row = &picture.pixels[picture.height / 2 * picture.width..];
    let is_drawn = [1, 2, 3].map(|quarter| row[quarter * picture.width / 4] != row[0]);
    assert_eq!(is_drawn, [true, false, true]);
}
