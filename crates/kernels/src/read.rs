//! Reads a slice back to the host.

use bytemuck::Pod;

use crate::host::HostJob;
use crate::plan::Planner;
use crate::{Context, Error, Slice};

impl Slice<'_> {
    /// Its elements, as they are after all that has been submitted. The buffer needs no usage but `STORAGE`.
    /// It waits for the GPU, so keep it out of a frame.
    ///
    /// ```
    /// # use upsweep_kernels::{Context, Slice, wgpu};
    /// # pollster::block_on(async {
    /// # let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    /// # let (device, queue) = adapter.request_device(&Default::default()).await?;
    /// # let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    /// # let buffer = device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
    /// queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&[5u32, 6, 7, 8]));
    /// assert_eq!(Slice::at(&buffer, 4, 2).read::<u32>(&device, &queue).await?, [6, 7]);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    /// The slice is misaligned or out of bounds, the queue or the buffer is another device's, or the device fails.
    pub async fn read<T: Pod>(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        let (context, size) = (&context.into(), size_of::<T>() as u64);
        if size == 0 {
            return Ok(vec![T::zeroed(); self.len() as usize]);
        }
        let prepare = |job: &mut HostJob<'_>| {
            let mut planner = Planner::new(context, "upsweep read");
            let source = planner.input("slice", *self, size, self.len())?;
            let buffer = job.output::<T>("slice", self.len())?;
            let copy = planner.output("copy", Slice::new(&buffer, self.len()), size, self.len())?;
            planner.copy(source, copy)?;
            planner.finish(None)
        };
        Ok(HostJob::run(context, queue, prepare).await?.vector(0))
    }

    /// Waits for [`read`](Self::read).
    ///
    /// # Errors
    /// Those of `read`.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_blocking<T: Pod>(
        &self,
        context: impl Into<Context>,
        queue: &wgpu::Queue,
    ) -> Result<Vec<T>, Error> {
        pollster::block_on(self.read(context, queue))
    }
}
