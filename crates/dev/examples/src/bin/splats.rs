//! Draws Gaussian splats.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use upsweep_examples::canvas::Canvas;
use upsweep_examples::gpu::{self, Checked};
use upsweep_examples::splats::{Camera, Frame, knot, parse};
use upsweep_examples::{OutputFolder, exit, read_file};

/// Culls, sorts and draws Gaussian splats, and writes the picture.
#[derive(Parser)]
struct Options {
    /// Splats of 32 bytes each; without it, a knot above a floor
    #[arg(value_name = "FILE.splat")]
    file: Option<PathBuf>,
    /// The camera's direction, from z towards x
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
    let (frame, canvas) = (Frame::new(&gpu, &splats)?, Canvas::new(&gpu, 1024));
    let camera = Camera::framing(&splats, angle.to_radians(), canvas.side());
    frame.look(&gpu.queue, &camera);
    gpu.finish(|encoder| frame.record(encoder, &canvas))?;

    println!("splats {}\nvisible {}", splats.len(), gpu.first::<u32>(&frame.draw, 2)?[1]);
    let picture = folder.file("splats.png")?;
    canvas.read(&gpu)?.save(&picture)?;
    println!("wrote {}", picture.display());
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
