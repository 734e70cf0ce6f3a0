//! Thins a point cloud: lays a voxel grid over it, and keeps one point, the centroid, for each occupied cell.
//!
//! ```sh
//! cargo run --example demo -- [FILE.obj] [--cell SIZE]
//! ```
//!
//! Start with `thin.rs`, which is all of the GPU's work: a sort, a scan and a scatter in one submit. `grid.rs`
//! converts points to and from their form on the GPU, `cpu.rs` checks the result, `cloud.rs` makes the default
//! input, and `render.rs` draws the cloud before and after.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
    pub(crate) mod gpu;
    pub(crate) mod obj;
    pub(crate) mod picture;
    #[cfg(test)]
    pub(crate) mod test_devices;
}
mod cloud;
mod cpu;
mod grid;
#[cfg(test)]
mod obj_tests;
mod render;
#[cfg(test)]
mod tests;
mod thin;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;

use crate::common::cli::{OutputFolder, exit_code};
use crate::common::{gpu, obj};
use crate::grid::Grid;

/// Thins a point cloud to the centroid of each occupied cell, and checks the result on the CPU.
#[derive(Parser)]
struct Options {
    /// The file whose vertices are the cloud; without a file, the demo makes a cloud of its own
    #[arg(value_name = "FILE.obj")]
    file: Option<PathBuf>,
    /// The side of a cell [default: a power of two, for 32 to 64 cells along the longest side]
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true)]
    cell: Option<f64>,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(options: Options) -> Result<()> {
    let points = options
        .file
        .as_deref()
        .map_or_else(|| Ok(cloud::knot(200_000)), |path| obj::read(path).map(|it| it.positions))?;
    let grid = Grid::around(&points, options.cell)?;
    let (obj_path, png_path) =
        (options.folder.file("thinned.obj")?, options.folder.file("thinned.png")?);
    let is_input = |file: &Path| {
        file.canonicalize().is_ok_and(|it| obj_path.canonicalize().is_ok_and(|out| out == it))
    };
    ensure!(
        !options.file.as_deref().is_some_and(is_input),
        "the result would replace the input: pass another `--out` folder"
    );
    let gpu = gpu::open()?;
    println!("cell size {}\npoints {}", grid.size, points.len());

    let thinned = thin::thin(&gpu, &grid, &points)?;
    let start = Instant::now();
    let expected = cpu::thin_on_cpu(&points, grid.size);
    let on_cpu = start.elapsed();
    cpu::compare(&thinned.cells, &expected, grid.extent)?;
    let fullest = thinned.cells.iter().map(|cell| cell.points).max().unwrap_or(0);
    println!("cells {}\nfullest cell {fullest}\nthe CPU agrees", thinned.cells.len());
    let show = |what, time: Duration| println!("time {what} {:.2} ms", 1e3 * time.as_secs_f64());
    show("to compile and plan", thinned.planning);
    show("of the submit, first run", thinned.running);
    show("of the CPU's check", on_cpu);

    let centroids: Vec<_> = thinned.cells.iter().map(|cell| cell.centroid).collect();
    obj::write(&obj_path, &centroids, &[])?;
    render::before_and_after(&grid, &points, &centroids).save(&png_path)?;
    println!("wrote {} and {}", obj_path.display(), png_path.display());
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
