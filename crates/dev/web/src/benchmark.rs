//! Times a primitive by the clock, since browsers coarsen or withhold GPU timestamps.

use anyhow::{Result, ensure};
use js_sys::Date;
use upsweep_integration::{Placed, Placement};
use upsweep_registry::{Size, case};
use upsweep_testkit::Gpu;

/// A batch this long hides the clock's grain and the wait for the queue.
const BATCH_MILLISECONDS: f64 = 200.0;
const MAX_BATCH: usize = 4096;

/// The microseconds of one run. The case leaves its inputs as they are, so every run does the same
/// work. The outputs are dirtied before each batch, and checked after the first run and the last batch.
pub(crate) async fn measure(gpu: &Gpu, name: &str, log2_n: u32) -> Result<f64> {
    ensure!(log2_n <= 24, "2^{log2_n} elements are past the page's limit of 2^24");
    let size = Size::dirty(1 << log2_n, 1 << log2_n);
    let job = (case(&format!("{name}_apart")).or_else(|_| case(name))?.job)(size);
    let (placed, fence) = (Placed::new(gpu, &job, &[], Placement::Bare), gpu.buffer(&[0u32]));
    let plan = (job.plan)(&placed.setup())?.plan;
    let batch = async |runs| {
        placed.reset(&job, size.blank);
        gpu.download::<u32>(&fence, 4).await?;
        let started = Date::now();
        gpu.run_all(&vec![&plan; runs]);
        gpu.download::<u32>(&fence, 4).await.map(|_| Date::now() - started)
    };
    // The first run waits for the compiler.
    batch(1).await?;
    placed.check(&job).await?;
    let (mut runs, mut milliseconds) = (1, batch(1).await?);
    while milliseconds < BATCH_MILLISECONDS && runs < MAX_BATCH {
        runs *= 2;
        milliseconds = batch(runs).await?;
    }
    placed.check(&job).await?;
    placed.slices().iter().for_each(|slice| slice.buffer().destroy());
    Ok(1000.0 * milliseconds / runs as f64)
}
