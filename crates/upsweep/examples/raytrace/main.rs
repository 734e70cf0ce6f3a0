//! Draws a mesh with ambient occlusion, by tracing rays through a BVH that the GPU builds.
//!
//! ```sh
//! cargo run --example raytrace -- [FILE.obj] [--angle DEGREES] [--rays N]
//! ```
//!
//! Start with `render.rs`, which is the GPU's work, and its kernel in `shade.wgsl`. `scene.rs` reads or makes the mesh,
//! and points a camera at it.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    pub(crate) mod obj;
    pub(crate) mod picture;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod render;
mod scene;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};

use crate::common::cli::{OutputFolder, exit_code};
use crate::common::{gpu, obj};
use crate::render::render;
use crate::scene::{Camera, Scene};

/// Draws a mesh with ambient occlusion, and writes the picture.
#[derive(Parser)]
struct Options {
    /// The mesh, whose y axis points up; without a file, the example makes a knot among balls
    #[arg(value_name = "FILE.obj")]
    file: Option<PathBuf>,
    /// The direction of the camera from the mesh, as an angle from the z axis towards the x axis
    #[arg(long, value_name = "DEGREES", default_value_t = 20.0, allow_negative_numbers = true)]
    angle: f32,
    /// The number of rays for each pixel
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(1..=4096))]
    rays: u32,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(Options { file, angle, rays, folder }: Options) -> Result<()> {
    ensure!(angle.is_finite(), "give --angle a number of degrees");
    let mut scene = match file {
        Some(path) => Scene::of(&obj::read(&path)?).with_context(|| path.display().to_string())?,
        None => Scene::knot(),
    };
    let gpu = gpu::open()?;
    println!("triangles {}", scene.triangles.len());
    scene.add_floor();
    let picture = render(&gpu, &scene, Camera::around(angle.to_radians(), [800, 500]), rays)?;
    let path = folder.file("raytrace.png")?;
    picture.save(&path)?;
    println!("wrote {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
