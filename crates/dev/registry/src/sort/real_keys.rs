//! Sorts of the depths of splats, and of the Morton codes of a mesh. The points come from a file, or from a generated
//! cloud.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use rayon::prelude::*;
use upsweep_testkit::clustered::{Point, cloud_point, depths, morton_codes};

use super::{argsort, argsort_by_bits, distribution};
use crate::inputs::words;
use crate::{Case, Size};

const SPLAT_BYTES: usize = 32;

/// Returns the sorts of the depths in a `.splat` file.
pub fn splat_cases(path: &Path) -> Result<Vec<Case>> {
    let positions = splat_positions(path)?;
    let depth = depths(positions.clone());
    let order = move |size: Size| argsort(size, words(size.len, &depth));
    let order = Case::new("argsort_splat", order).timed(&[20, 22], &["cub"]);
    let mut cases = vec![distribution("splat", depths(positions.clone())), order];
    cases.extend(quantized_cases("splat", move |_| positions.clone()));
    Ok(cases)
}

/// Returns the argsorts of the quantized depths of a round cloud, which need no file.
pub(super) fn cloud_cases() -> [Case; 3] {
    quantized_cases("cloud", |len| (0..len).into_par_iter().map(cloud_point).collect())
}

/// Returns the argsorts that splat renderers run: the depths are spread linearly from the nearest to the farthest over
/// 16, 20 or 24 bits. `points` gives the scene for a number of keys.
fn quantized_cases(
    scene: &str,
    points: impl Fn(usize) -> Vec<Point> + Clone + 'static,
) -> [Case; 3] {
    [16, 20, 24].map(|bits| {
        let points = points.clone();
        let workload = move |size: Size| {
            let depths = words(size.len, depths(points(size.len)));
            let depth = |index| f64::from(f32::from_bits(depths[index]));
            let nearest = (0..size.len).map(depth).fold(f64::INFINITY, f64::min);
            let farthest = (0..size.len).map(depth).fold(0.0, f64::max);
            let scale = f64::from((1u32 << bits) - 1) / (farthest - nearest);
            argsort_by_bits(
                size,
                words(size.len, |index| ((depth(index) - nearest) * scale) as u32),
                bits,
            )
        };
        Case::new(format!("argsort_{scene}_bits{bits}"), workload).timed(&[20, 22], &["cub"])
    })
}

/// Returns the sort of the Morton codes of a mesh, which has at least one vertex.
pub fn mesh_case(vertices: &[[f64; 3]]) -> Case {
    let points = vertices.iter().map(|vertex| vertex.map(|it| it as f32)).collect();
    distribution("morton", morton_codes(points))
}

fn splat_positions(path: &Path) -> Result<Vec<Point>> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let (splats, rest) = bytes.as_chunks::<SPLAT_BYTES>();
    ensure!(
        !splats.is_empty() && rest.is_empty(),
        "{name} has {} bytes, but a .splat file has {SPLAT_BYTES} for each splat",
        bytes.len()
    );
    Ok(splats.iter().map(|splat| bytemuck::pod_read_unaligned(&splat[..12])).collect())
}
