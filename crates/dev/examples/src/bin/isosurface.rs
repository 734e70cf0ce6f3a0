//! Extracts a surface from a volume.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep_examples::canvas::Canvas;
use upsweep_examples::gpu::{self, Checked};
use upsweep_examples::isosurface::{Size, Volume, extract, histogram, weld};
use upsweep_examples::{OutputFolder, chart, exit, obj};

/// Extracts a surface from a volume, and writes it as an OBJ and a picture, with the volume's histogram.
#[derive(Parser)]
struct Options {
    /// A byte for each voxel, x fastest; without it, a gyroid
    #[arg(value_name = "FILE.raw")]
    file: Option<PathBuf>,
    /// The voxels along each axis, unless the file's name has them
    #[arg(long, value_name = "XxYxZ")]
    size: Option<Size>,
    /// Voxels above this are inside
    #[arg(long, default_value_t = 127.5)]
    level: f32,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(Options { file, size, level, folder }: Options) -> Result<()> {
    ensure!((0.0..=255.0).contains(&level), "voxels are bytes: give a --level from 0 to 255");
    let size = match (size, &file) {
        (Some(size), _) => size,
        (None, Some(path)) => Size::in_name(path)?,
        (None, None) => Size([64; 3]),
    };
    let gpu = gpu::open()?;
    // Each voxel takes a word on the GPU: refuse too many before reading or making them.
    gpu.bindable_size((4 * size.voxels()).try_into()?)?;
    let volume = match file {
        Some(path) => Volume::read(&path, size)?,
        None => Volume::gyroid(size),
    };
    let canvas = Canvas::new(&gpu, 1024);
    let (active, corners) = extract(&gpu, &canvas, &volume, level, 1 << 20)?;
    let (vertices, triangles) = weld(&corners);
    println!("active {active}\ntriangles {}", triangles.len());
    let (mesh, picture) = (folder.file("isosurface.obj")?, folder.file("isosurface.png")?);
    obj::write(&mesh, &vertices, &triangles)?;
    canvas.read(&gpu)?.save(&picture)?;
    let (counts, plot) = (histogram(&gpu, &volume)?, folder.file("histogram.svg")?);
    let heights: Vec<f64> =
        counts.into_iter().map(|count| (f64::from(count) + 1.0).log10()).collect();
    chart::save_bars(&plot, ["value", "log10(voxels + 1)"], &[("voxels", &heights)])?;
    println!("wrote {}, {} and {}", mesh.display(), picture.display(), plot.display());
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
