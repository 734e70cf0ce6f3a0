//! Renders 3-D Gaussian splats: culls them, sorts them by depth and draws them, without reading anything back.
//!
//! ```sh
//! cargo run --example splats -- [FILE.splat] [--angle DEGREES]
//! ```
//!
//! Start with `frame.rs`, which is the GPU's work, and its shaders in `draw.wgsl`. `scene.rs` reads or makes the
//! splats, and `camera.rs` points a camera at them.

#[path = "../common"]
mod common {
    pub(crate) mod canvas;
    pub(crate) mod cli;
    pub(crate) mod gpu;
    pub(crate) mod picture;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod camera;
mod frame;
mod scene;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use crate::camera::Camera;
use crate::common::canvas::Canvas;
use crate::common::cli::{OutputFolder, exit_code, read_file};
use crate::common::gpu::{self, submit_and_wait};
use crate::frame::Frame;
use crate::scene::{knot, parse};

/// The width and the height of the picture, in pixels.
const SIDE: u32 = 1024;

/// Culls, sorts and draws Gaussian splats, and writes the picture.
#[derive(Parser)]
struct Options {
    /// The scene, with 32 bytes for each splat; without a file, the example makes a knot above a floor
    #[arg(value_name = "FILE.splat")]
    file: Option<PathBuf>,
    /// The direction in which the camera looks, as an angle from the z axis towards the x axis
    #[arg(long, value_name = "DEGREES", default_value_t = -75.0, allow_negative_numbers = true)]
    angle: f32,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(Options { file, angle, folder }: Options) -> Result<()> {
    ensure!(angle.is_finite(), "give --angle a number of degrees");
    let splats = match file {
        Some(path) => parse(&read_file(&path)?).with_context(|| path.display().to_string())?,
        None => knot(60_000),
    };
    let gpu = gpu::open()?;
    let (frame, canvas) = (Frame::new(&gpu, &splats)?, Canvas::new(&gpu, SIDE));
    let camera = Camera::framing(&splats, angle.to_radians(), SIDE);
    frame.set_camera(gpu.queue(), &camera)?;
    submit_and_wait(&gpu, |encoder| frame.record(encoder, &canvas))?;

    println!(
        "splats {}\nvisible {}",
        splats.len(),
        frame.visible.read_count_blocking(&gpu, gpu.queue())?
    );
    let picture = folder.file("splats.png")?;
    canvas.read(&gpu)?.save(&picture)?;
    println!("wrote {}", picture.display());
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
