//! Times a primitive by the clock, since browsers coarsen or withhold GPU timestamps.

use anyhow::{Result, bail, ensure};
use js_sys::Date;
use upsweep_integration::{Gpu, random_words};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Op, Plan, Scanner, Slice};

/// A batch this long hides the clock's grain and the wait for the queue.
const BATCH_MILLISECONDS: f64 = 200.0;
const MAX_BATCH: usize = 4096;

/// The microseconds of one run. The inputs are never written, so every run does the same work, and
/// the output of the last is checked.
pub(crate) async fn measure(gpu: &Gpu, case: &str, log2_n: u32) -> Result<f64> {
    ensure!(log2_n <= 24, "2^{log2_n} elements are past the page's limit of 2^24");
    let len = 1 << log2_n;
    let mut expected = random_words(len, !0);
    let indices: Vec<u32> = (0..len as u32).collect();
    let buffers = [&expected, &indices, &indices, &indices].map(|data| gpu.buffer(data));
    let [keys, values, output, output_values] = buffers.each_ref().map(|it| Slice::new(it, len));
    let sorter = Sorter::<u32, u32>::new(&gpu.context)?;
    let (plan, checked) = match case {
        "scan_u32" => {
            let mut sum = 0u32;
            for word in &mut expected {
                (*word, sum) = (sum, sum.wrapping_add(*word));
            }
            let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
            (scanner.exclusive(keys).output(output).plan()?, output)
        }
        "sort_keys_u32" => {
            expected.sort_unstable();
            (sorter.keys(keys).output(output).plan()?, output)
        }
        "sort_pairs_u32" => {
            let mut pairs: Vec<_> = expected.iter().copied().zip(indices).collect();
            pairs.sort_unstable();
            expected = pairs.into_iter().map(|(_, index)| index).collect();
            let sort = sorter.pairs(keys, values).output(output).output_values(output_values);
            (sort.plan()?, output_values)
        }
        _ => bail!("there is no case `{case}`"),
    };
    let microseconds = time(gpu, &plan).await?;
    ensure!(gpu.read::<u32>(checked.buffer()).await? == expected, "{case} gave a wrong result");
    buffers.iter().for_each(|buffer| buffer.destroy());
    Ok(microseconds)
}

async fn time(gpu: &Gpu, plan: &Plan) -> Result<f64> {
    let fence = gpu.buffer(&[0u32]);
    let batch = async |runs| {
        let started = Date::now();
        gpu.run(&vec![plan; runs]);
        gpu.read::<u32>(&fence).await.map(|_| Date::now() - started)
    };
    // The first run waits for the compiler and the uploads.
    batch(1).await?;
    let mut runs = 1;
    loop {
        let milliseconds = batch(runs).await?;
        if milliseconds >= BATCH_MILLISECONDS || runs == MAX_BATCH {
            return Ok(1000.0 * milliseconds / runs as f64);
        }
        runs *= 2;
    }
}
