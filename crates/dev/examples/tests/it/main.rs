//! The examples against the CPU, and their file readers.

mod demo;
mod isosurface;
mod neighbours;
mod obj;
mod splats;
mod tree_report;

use upsweep_examples::gpu::Gpu;

/// A device for each path.
fn both_paths() -> [Gpu; 2] {
    upsweep_testkit::both_paths().map(|gpu| {
        let upsweep_testkit::Gpu { device, queue, context } = gpu.clone();
        Gpu { device, queue, context }
    })
}
