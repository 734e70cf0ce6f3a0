//! The depths of a scene of Gaussian splats, as keys.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use crate::Case;

const SPLAT_BYTES: usize = 32;

/// The sort of the depths in a `.splat` file.
pub fn splat_case(path: &Path) -> Result<Case> {
    let positions = splat_positions(path)?;
    Ok(super::distribution("splat", move |index| depth(&positions, index)))
}

fn splat_positions(path: &Path) -> Result<Vec<[f32; 3]>> {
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

/// The scene is repeated, each time seen from another point of an orbit. A distance is positive,
/// so its bits sort as it does.
fn depth(positions: &[[f32; 3]], index: usize) -> u32 {
    const ORBIT_RADIUS: f32 = 5.0;
    let [x, y, z] = positions[index % positions.len()];
    let (sin, cos) = ((index / positions.len()) as f32).sin_cos();
    (x - ORBIT_RADIUS * sin).hypot(y).hypot(z - ORBIT_RADIUS * cos).to_bits()
}
