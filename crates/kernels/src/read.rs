//! Reads a slice or an array back to the host. A kernel first copies it to a new buffer, so the caller's buffer needs
//! no `COPY_SRC` usage.

use bytemuck::Pod;

use crate::plan::Planner;
use crate::round_trip::RoundTrip;
use crate::slice::{Buffer, with_len};
use crate::{Array, Context, Error, Slice};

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

impl<T: Pod> Array<T> {
    /// Returns the live elements, as they are after all the work that has been submitted. This waits for the GPU, so
    /// keep it out of a frame. [`Gpu::read`](crate::Gpu::read) is a shorter form.
    ///
    /// # Errors
    /// Fails wherever [`Slice::read`] does, and if the array belongs to a sequence.
    pub async fn read(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        let context = context.into();
        let live = self.read_count(&context, queue).await?.min(self.len());
        with_len(self.slice(), live as u64).read(context, queue).await
    }

    /// Returns the array's count, or its length if it has none. A count above the [length](Self::len) means that the
    /// results did not fit, and tells how much room they need.
    ///
    /// # Errors
    /// Fails wherever [`read`](Self::read) does.
    pub async fn read_count(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<usize, Error> {
        match self.count_word() {
            Some(word) => Ok(word.slice().read::<u32>(context, queue).await?[0] as usize),
            None if matches!(self.slice().buffer, Buffer::Temporary(_)) => {
                let reason =
                    "it belongs to a sequence, and exists only there: read an array of your own";
                Err(Error::InvalidArgument { argument: "array", reason: reason.into() })
            }
            None => Ok(self.len()),
        }
    }

    /// Calls [`read`](Self::read) and waits for it.
    ///
    /// # Errors
    /// Fails wherever [`read`](Self::read) does.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_blocking(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        pollster::block_on(self.read(context, queue))
    }

    /// Calls [`read_count`](Self::read_count) and waits for it.
    ///
    /// # Errors
    /// Fails wherever [`read_count`](Self::read_count) does.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_count_blocking(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<usize, Error> {
        pollster::block_on(self.read_count(context, queue))
    }
}
