//! Thins a point cloud on a voxel grid.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep_examples::demo::{self, Grid};
use upsweep_examples::gpu;
use upsweep_examples::{OutputFolder, exit, obj};

/// Thins a point cloud to the centroid of each occupied cell, and checks the result on the CPU.
#[derive(Parser)]
#[command(bin_name = "cargo xtask demo")]
struct Options {
    /// The cloud is this file's vertices; without a file, the demo makes one
    #[arg(value_name = "FILE.obj")]
    file: Option<PathBuf>,
    /// The side of a cell [default: a power of two, for 32 to 64 cells along the longest side]
    #[arg(long, value_name = "SIZE", allow_negative_numbers = true)]
    cell: Option<f64>,
    #[command(flatten)]
    folder: OutputFolder,
}

fn run(options: Options) -> Result<()> {
    let points =
        options.file.as_deref().map_or_else(|| Ok(demo::knot(200_000)), obj::read_vertices)?;
    let grid = Grid::around(&points, options.cell)?;
    let (cloud, picture) =
        (options.folder.file("thinned.obj")?, options.folder.file("thinned.png")?);
    let is_input = |file: &Path| {
        file.canonicalize().is_ok_and(|it| cloud.canonicalize().is_ok_and(|out| out == it))
    };
    ensure!(
        !options.file.as_deref().is_some_and(is_input),
        "the result would replace the input: pass another `--out` folder"
    );
    let gpu = gpu::open()?;
    println!("cell size {}\npoints {}", grid.size, points.len());

    let thinned = demo::thin(&gpu, &grid, &points)?;
    let start = Instant::now();
    let expected = demo::thin_on_cpu(&points, grid.size);
    let on_cpu = start.elapsed();
    demo::compare(&thinned.cells, &expected, grid.extent)?;
    let fullest = thinned.cells.iter().map(|cell| cell.points).max().unwrap_or(0);
    println!("cells {}\nfullest cell {fullest}\nthe CPU agrees", thinned.cells.len());
    let show = |what, time: Duration| println!("time {what} {:.2} ms", 1e3 * time.as_secs_f64());
    show("to compile and plan", thinned.planning);
    show("of the submit, first run", thinned.running);
    show("of the CPU's check", on_cpu);

    let centroids: Vec<_> = thinned.cells.iter().map(|cell| cell.centroid).collect();
    obj::write(&cloud, &centroids, &[])?;
    demo::before_and_after(&grid, &points, &centroids).save(&picture)?;
    println!("wrote {} and {}", cloud.display(), picture.display());
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
