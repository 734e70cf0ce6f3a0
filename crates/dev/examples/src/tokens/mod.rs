//! Draws tokens from a batch of logits, step by step as a language model would, and counts them.

mod exact;

use anyhow::Result;
pub use exact::{distance, probabilities};
use upsweep_histogram::{Binner, Bins};
use upsweep_top_k::{Sampler, Sampling, Slice};

use crate::gpu::{Checked, Gpu};

/// The rows of a batch.
pub const BATCH: usize = 64;

/// How often each token is drawn in `steps` batches, all of whose rows hold `logits`.
pub fn frequencies(gpu: &Gpu, logits: &[f32], how: Sampling, steps: u32) -> Result<Vec<f64>> {
    let vocabulary = logits.len();
    let (batch, settings) = (gpu.upload(&logits.repeat(BATCH))?, gpu.upload(&[how; BATCH])?);
    let (randoms, drawn, counts) =
        (gpu.zeros::<u32>(BATCH)?, gpu.zeros::<u32>(BATCH)?, gpu.zeros::<u32>(vocabulary)?);
    let [per_row, by, tokens] =
        [&settings, &randoms, &drawn].map(|buffer| Slice::new(buffer, BATCH));
    let draw = Sampler::<f32>::new(&gpu.context)?
        .sample(Slice::new(&batch, BATCH * vocabulary), per_row, by, tokens)
        .rows(vocabulary)
        .plan()?;
    let count = Binner::<u32>::new(&gpu.context)?
        .histogram(tokens, Bins::ByValue(vocabulary as u32), Slice::new(&counts, vocabulary))
        .accumulate()
        .plan()?;

    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..steps {
        // A model would write new logits here too, and read `drawn` back.
        gpu.queue.write_buffer(
            &randoms,
            0,
            bytemuck::cast_slice(&[(); BATCH].map(|()| rng.u32(..))),
        );
        gpu.finish(|encoder| [&draw, &count].iter().for_each(|plan| plan.record(encoder)))?;
    }
    let draws = f64::from(steps) * BATCH as f64;
    Ok(gpu
        .first::<u32>(&counts, vocabulary)?
        .into_iter()
        .map(|count| f64::from(count) / draws)
        .collect())
}

/// Logits that follow Zipf's law, the likeliest first, with every seventh token masked.
pub fn zipf_logits(vocabulary: usize) -> Vec<f32> {
    let logit = |token: usize| {
        if token % 7 == 6 { f32::NEG_INFINITY } else { -1.5 * (token as f32 + 2.0).ln() }
    };
    (0..vocabulary).map(logit).collect()
}
