//! Draws clouds as shaded dots.

use super::Grid;
use super::grid::corners;
use crate::picture::Picture;

const SIDE: usize = 720;
const BACKGROUND: [u8; 4] = [250, 250, 247, 255];
const NEAR: [f64; 3] = [255.0, 176.0, 59.0];
const FAR: [f64; 3] = [24.0, 42.0, 110.0];

/// The cloud on the left and its thinned twin on the right, seen from the front and a little above.
pub fn before_and_after(grid: &Grid, before: &[[f64; 3]], after: &[[f64; 3]]) -> Picture {
    let (lower, upper) = corners(before.iter().map(turned));
    let span = (upper[0] - lower[0]).max(upper[1] - lower[1]).max(1e-3 * grid.extent);
    let scale = 0.9 * SIDE as f64 / span;
    let place = |point: &[f64; 3]| {
        let point = turned(point);
        let from_centre = |axis: usize| (point[axis] - (lower[axis] + upper[axis]) / 2.0) * scale;
        let nearness = (point[2] - lower[2]) / (upper[2] - lower[2]).max(1e-3 * grid.extent);
        [SIDE as f64 / 2.0 + from_centre(0), SIDE as f64 / 2.0 - from_centre(1), nearness]
    };
    let draw = |points: &[[f64; 3]]| {
        let radius = (0.45 * SIDE as f64 / (points.len() as f64).sqrt()).clamp(0.8, 8.0);
        dots(points.iter().map(place), radius)
    };
    draw(before).beside(&draw(after))
}

fn turned(&[x, y, z]: &[f64; 3]) -> [f64; 3] {
    let (sin, cos) = 0.25f64.sin_cos();
    [x, y * cos - z * sin, y * sin + z * cos]
}

/// Each dot is its column, its row and its nearness from 0 to 1.
fn dots(dots: impl Iterator<Item = [f64; 3]>, radius: f64) -> Picture {
    let mut picture = Picture::filled(SIDE, SIDE, BACKGROUND);
    let mut nearest = vec![f64::MIN; SIDE * SIDE];
    let covered =
        |centre: f64| (centre - radius) as usize..SIDE.min((centre + radius + 1.0) as usize);
    for [x, y, nearness] in dots {
        for (row, column) in covered(y).flat_map(|row| covered(x).map(move |column| (row, column)))
        {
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
