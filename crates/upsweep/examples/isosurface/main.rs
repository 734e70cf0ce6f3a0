//! Extracts a surface from a volume with marching cubes, and draws it, in one submit.
//!
//! ```sh
//! cargo run --example isosurface -- [FILE.raw] [--size XxYxZ] [--level L]
//! ```
//!
//! Start with `frame.rs`, which is the GPU's work, and its kernels in `isosurface.wgsl`. `mesh.rs` runs a frame and
//! reads the mesh back, `table.rs` derives the table of marching cubes, and `volume.rs` reads or makes the input.

#[path = "../common"]
mod common {
    pub(crate) mod canvas;
    pub(crate) mod chart;
    pub(crate) mod cli;
    pub(crate) mod gpu;
    pub(crate) mod obj;
    pub(crate) mod picture;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod frame;
mod mesh;
mod table;
#[cfg(test)]
mod tests;
mod volume;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep::{Binner, Bins, Gpu};

use crate::common::canvas::Canvas;
use crate::common::cli::{OutputFolder, exit_code};
use crate::common::{chart, gpu, obj};
use crate::mesh::{extract, weld};
use crate::volume::{Size, Volume};

/// The number of vertices that there is room for at first. A larger mesh takes a second submit.
const INITIAL_CAPACITY: usize = 1 << 20;

/// Extracts a surface from a volume, and writes it as an OBJ and a picture, with the volume's histogram.
#[derive(Parser)]
struct Options {
    /// The volume, with a byte for each voxel and x changing fastest; without a file, the example makes a gyroid
    #[arg(value_name = "FILE.raw")]
    file: Option<PathBuf>,
    /// The number of voxels along each axis; not needed if the file's name includes it
    #[arg(long, value_name = "XxYxZ")]
    size: Option<Size>,
    /// Voxels with a value above this level are inside the surface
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
    // The GPU keeps a `u32` for each voxel. Refuse a volume that is too large before spending time and memory on it.
    gpu::check_binding_size(&gpu, 4 * size.voxels())?;
    let volume = match file {
        Some(path) => Volume::read(&path, size)?,
        None => Volume::gyroid(size),
    };

    let canvas = Canvas::new(&gpu, 1024);
    let (active, corners) = extract(&gpu, &canvas, &volume, level, INITIAL_CAPACITY)?;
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

/// Counts the voxels that have each of the 256 values. A plot of the counts shows which levels are worth trying.
fn histogram(gpu: &Gpu, volume: &Volume) -> Result<Vec<u32>> {
    let (voxels, counts) = (gpu.upload(&volume.voxels)?, gpu.zeros::<u32>(256)?);
    let binner = Binner::<u8>::new(gpu)?;
    gpu.run(&binner.histogram(&voxels, Bins::ByValue(256), &counts).plan()?);
    Ok(gpu.read_blocking(&counts)?)
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
