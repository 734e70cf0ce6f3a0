//! The way in for tensors on the GPU.

use std::marker::PhantomData;

use upsweep_kernels::internal::profile_of;

use crate::{Context, Element, Error, Gather, IndexType, Scatter, Slice, Tensor};

/// Scatters into and gathers from tensors of `T`.
///
/// ```
/// # use upsweep_scatter_nd::*;
/// # let gpu = upsweep_testkit::portable();
/// # let (device, queue) = (&gpu.device, &gpu.queue);
/// # let data = gpu.buffer(&[1f32, 2., 3., 4., 5., 6.]);
/// # let (indices, updates) = (gpu.buffer(&[2i64, -1]), gpu.buffer(&[10f32, 20., 30., 40.]));
/// # let mut encoder = device.create_command_encoder(&Default::default());
/// // data = [[1, 2], [3, 4], [5, 6]], indices = [[2], [-1]], updates = [[10, 20], [30, 40]]
/// let scatterer = Scatterer::<f32>::new(device)?;
/// let plan = scatterer
///     .scatter(
///         Tensor::new(Slice::new(&data, 6), &[3, 2]),
///         Tensor::<i64>::new(Slice::new(&indices, 2), &[2, 1]),
///         Tensor::new(Slice::new(&updates, 4), &[2, 2]),
///     )
///     .reduction(Reduction::Add)
///     .plan()?;
/// plan.record(&mut encoder);
/// # queue.submit([encoder.finish()]);
/// # let result: Vec<f32> = gpu.read(&data);
/// assert_eq!(result, [1., 2., 3., 4., 45., 66.]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scatterer<T> {
    pub(crate) context: Context,
    element: PhantomData<T>,
}

impl<T: Element> Scatterer<T> {
    /// A scatterer for a `&wgpu::Device` or a `&Context`. Kernels compile when a plan first needs
    /// them.
    ///
    /// # Errors
    /// The device's limits are below the defaults.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, element: PhantomData })
    }

    /// ScatterND: applies each slice of `updates` to the row of `data` that its tuple picks.
    ///
    /// `updates` has the shape `indices.shape[:-1] + data.shape[k:]`, where `k`, the last dimension
    /// of `indices`, is at most 16.
    pub fn scatter<'a, I: IndexType>(
        &'a self,
        data: Tensor<'a, T>,
        indices: Tensor<'a, I>,
        updates: Tensor<'a, T>,
    ) -> Scatter<'a> {
        Scatter::new(&self.context, data.untyped, indices.untyped, updates.untyped)
    }

    /// GatherND: copies the row of `data` that each tuple picks to `output`.
    ///
    /// `output` gets the shape `indices.shape[:-1] + data.shape[batch_dims + k:]`.
    ///
    /// ```
    /// # use upsweep_scatter_nd::*;
    /// # let gpu = upsweep_testkit::portable();
    /// # let scatterer = Scatterer::<u32>::new(&gpu.device)?;
    /// # let (data, indices) = (gpu.buffer(&[1u32, 2, 3, 4]), gpu.buffer(&[1i32, 0]));
    /// # let output = gpu.buffer(&[0u32; 2]);
    /// // data = [[1, 2], [3, 4]], indices = [[1], [0]]
    /// let data = Tensor::new(Slice::new(&data, 4), &[2, 2]);
    /// let indices = Tensor::<i32>::new(Slice::new(&indices, 2), &[2, 1]);
    /// let plan = scatterer.gather(data, indices, Slice::new(&output, 2)).batch_dims(1).plan()?;
    /// # gpu.run(&plan);
    /// # let result: Vec<u32> = gpu.read(&output);
    /// assert_eq!(result, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn gather<'a, I: IndexType>(
        &'a self,
        data: Tensor<'a, T>,
        indices: Tensor<'a, I>,
        output: Slice<'a>,
    ) -> Gather<'a> {
        Gather::new(&self.context, data.untyped, indices.untyped, output)
    }
}
