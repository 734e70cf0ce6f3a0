//! A transform of a host slice, on a device that Upsweep opens on first use.
//!
//! The call uploads its input, runs, and reads the result back. It can fail with [`Error::NoDevice`], [`Error::Limit`],
//! [`Error::OutOfMemory`] or [`Error::Device`]. On native targets the future waits for the GPU while it is polled.

use bytemuck::{Pod, cast_slice};
use upsweep_kernels::internal::{RoundTrip, shared_gpu};
use upsweep_kernels::{Error, Slice};

use crate::Transformer;

/// Returns the result of the WGSL function `transform` for each element of `input`; see [`Transformer::new`].
///
/// # Errors
/// Fails where [`Transformer::new`] does, or if the function takes parameters. The [module's documentation](self) lists
/// the errors of the device.
pub async fn transform<I: Pod, O: Pod>(input: &[I], wgsl: &str) -> Result<Vec<O>, Error> {
    let (context, queue) = shared_gpu().await?;
    let transformer = Transformer::<I, O>::new(&context, wgsl)?;
    let prepare = |trip: &mut RoundTrip<'_>| {
        let buffers = [
            trip.upload("input", cast_slice(input))?,
            trip.output::<O>("output", input.len() as u64)?,
        ];
        let [input, output] = buffers.each_ref().map(|it| Slice::new(it, input.len()));
        transformer.transform(input, output).plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}
