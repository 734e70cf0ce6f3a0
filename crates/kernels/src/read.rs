//! Reads a slice back to the host. A kernel first copies the slice to a new buffer, so the caller's buffer needs no
//! `COPY_SRC` usage.

use bytemuck::Pod;

use crate::plan::Planner;
use crate::round_trip::RoundTrip;
use crate::{Context, Error, Slice};

impl Slice<'_> {
    /// Returns the slice's elements, as they are after all the work that has been submitted. The buffer needs no
    /// usage but `STORAGE`. This waits for the GPU, so keep it out of a frame.
    ///
    /// ```
    /// use upsweep_kernels::{Error, Gpu, Slice};
    ///
    /// async fn middle(gpu: &Gpu) -> Result<Vec<u32>, Error> {
    ///     let numbers = gpu.upload(&[5u32, 6, 7, 8])?;
    ///     Slice::at(numbers.buffer(), 4, 2).read(gpu.device(), gpu.queue()).await
    /// }
    ///
    /// // Any executor will do. This one is the crate `pollster`.
    /// assert_eq!(pollster::block_on(middle(&Gpu::open_blocking()?))?, [6, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the slice is misaligned or out of bounds, if its buffer lacks `STORAGE` usage, if the queue or the
    /// buffer belongs to another device, or if the device is lost or out of memory.
    pub async fn read<T: Pod>(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        let (context, size) = (&context.into(), size_of::<T>() as u64);
        if size == 0 {
            return Ok(vec![T::zeroed(); self.len() as usize]);
        }
        let prepare = |trip: &mut RoundTrip<'_>| {
            let mut planner = Planner::new(context, "upsweep read");
            let source = planner.input("slice", *self, size, self.len())?;
            let buffer = trip.output::<T>("slice", self.len())?;
            let copy = planner.output("copy", Slice::new(&buffer, self.len()), size, self.len())?;
            planner.copy(source, copy)?;
            planner.finish(None)
        };
        Ok(RoundTrip::run(context, queue, prepare).await?.vector(0))
    }

    /// Calls [`read`](Self::read) and waits for it.
    ///
    /// # Errors
    /// Fails if the slice is misaligned or out of bounds, if its buffer lacks `STORAGE` usage, if the queue or the
    /// buffer belongs to another device, or if the device is lost or out of memory.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_blocking<T: Pod>(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        pollster::block_on(self.read(context, queue))
    }
}
