//! Draws a cloud as shaded dots, on the CPU. Nothing here uses Upsweep.

use crate::common::picture::Picture;
use crate::grid::{Grid, bounding_box};

/// The width and the height of each half of the picture, in pixels.
const SIDE: usize = 720;
const BACKGROUND: [u8; 4] = [250, 250, 247, 255];
/// The colour of the nearest dots.
const NEAR: [f64; 3] = [255.0, 176.0, 59.0];
/// The colour of the farthest dots.
const FAR: [f64; 3] = [24.0, 42.0, 110.0];

/// Draws the original cloud on the left and the thinned cloud on the right, seen from the front and a little above.
pub(crate) fn before_and_after(grid: &Grid, before: &[[f64; 3]], after: &[[f64; 3]]) -> Picture {
    let (lower, upper) = bounding_box(before.iter().map(tilted));
    let span = (upper[0] - lower[0]).max(upper[1] - lower[1]).max(1e-3 * grid.extent);
    let scale = 0.9 * SIDE as f64 / span;
    let project = |point: &[f64; 3]| {
        let point = tilted(point);
        let from_centre = |axis: usize| (point[axis] - (lower[axis] + upper[axis]) / 2.0) * scale;
        let nearness = (point[2] - lower[2]) / (upper[2] - lower[2]).max(1e-3 * grid.extent);
        [SIDE as f64 / 2.0 + from_centre(0), SIDE as f64 / 2.0 - from_centre(1), nearness]
    };
    let draw = |points: &[[f64; 3]]| {
        let radius = (0.45 * SIDE as f64 / (points.len() as f64).sqrt()).clamp(0.8, 8.0);
        draw_dots(points.iter().map(project), radius)
    };
    draw(before).beside(&draw(after))
}

/// Rotates a point about the x axis, so that the cloud is seen from a little above.
fn tilted(&[x, y, z]: &[f64; 3]) -> [f64; 3] {
    let (sin, cos) = 0.25f64.sin_cos();
    [x, y * cos - z * sin, y * sin + z * cos]
}

/// Draws discs of `radius` pixels, with a depth test. A dot is given as its column, its row and its nearness, which
/// runs from 0 for the farthest to 1 for the nearest.
fn draw_dots(dots: impl Iterator<Item = [f64; 3]>, radius: f64) -> Picture {
    let mut picture = Picture::filled(SIDE, SIDE, BACKGROUND);
    let mut nearest = vec![f64::MIN; SIDE * SIDE];
    let covered =
        |centre: f64| (centre - radius) as usize..SIDE.min((centre + radius + 1.0) as usize);
    for [x, y, nearness] in dots {
        for (row, column) in covered(y).flat_map(|row| covered(x).map(move |column| (row, column)))
        {
            // The squared distance from the dot's centre, scaled so that it is 1 at the edge.
            let rim = ((column as f64 - x).powi(2) + (row as f64 - y).powi(2)) / (radius * radius);
            let pixel = row * SIDE + column;
            if rim <= 1.0 && nearness > nearest[pixel] {
                nearest[pixel] = nearness;
                let mix = |channel: usize| FAR[channel] + (NEAR[channel] - FAR[channel]) * nearness;
                let [r, g, b] = [0, 1, 2].map(|channel| (mix(channel) * (1.0 - 0.4 * rim)) as u8);
                picture.pixels[pixel] = [r, g, b, 255];
            }
        }
    }
    picture
}
