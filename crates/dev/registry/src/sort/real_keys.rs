//! Sorts whose keys come from a file.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use upsweep_testkit::clustered::{Point, depths, morton_codes};

use super::{argsort, distribution};
use crate::inputs::words;
use crate::{Case, Size};

const SPLAT_BYTES: usize = 32;

/// Returns the sorts of the depths in a `.splat` file.
pub fn splat_cases(path: &Path) -> Result<[Case; 2]> {
    let positions = splat_positions(path)?;
    let depth = depths(positions.clone());
    let order = move |size: Size| argsort(size, words(size.len, &depth));
    let order = Case::new("argsort_splat", order).timed(&[20, 22], &["cub"]);
    Ok([distribution("splat", depths(positions)), order])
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
