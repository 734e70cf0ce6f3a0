//! [`Scatterer`], the entry point for tensors that live on the GPU.

use std::marker::PhantomData;

use upsweep_kernels::internal::profile_of;

use crate::{Context, Element, Error, Gather, IndexType, Operand, Scatter, Tensor};

/// Plans scatters into, and gathers from, tensors of `T` on one device.
///
/// ```
/// use upsweep_scatter_nd::{Error, Gpu, Reduction, Scatterer, Tensor};
///
/// let gpu = Gpu::open_blocking()?;
/// let data = gpu.upload(&[1f32, 2., 3., 4., 5., 6.])?; // [[1, 2], [3, 4], [5, 6]]
/// let indices = gpu.upload(&[2i64, -1])?; // [[2], [-1]], which both pick the last row
/// let updates = gpu.upload(&[10f32, 20., 30., 40.])?; // [[10, 20], [30, 40]]
///
/// let plan = Scatterer::<f32>::new(&gpu)?
///     .scatter(
///         Tensor::new(&data, &[3, 2]),
///         Tensor::<i64>::new(&indices, &[2, 1]),
///         Tensor::new(&updates, &[2, 2]),
///     )
///     .reduction(Reduction::Add)
///     .plan()?;
/// gpu.run(&plan);
/// assert_eq!(gpu.read_blocking(&data)?, [1., 2., 3., 4., 45., 66.]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scatterer<T> {
    pub(crate) context: Context,
    element: PhantomData<T>,
}

impl<T: Element> Scatterer<T> {
    /// Makes a scatterer for a `&wgpu::Device`, a [`&Context`](Context) or a [`&Gpu`](crate::Gpu). Kernels are
    /// compiled when a plan first needs them.
    ///
    /// # Errors
    /// Fails if the device's limits are below wgpu's defaults.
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
    /// `output` gets the shape `indices.shape[:-1] + data.shape[batch_dims + k:]`, where `k` is the last dimension
    /// of `indices`.
    ///
    /// ```
    /// use upsweep_scatter_nd::{Error, Gpu, Scatterer, Tensor};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let data = gpu.upload(&[1u32, 2, 3, 4])?; // [[1, 2], [3, 4]]
    /// let indices = gpu.upload(&[1i32, 0])?; // [[1], [0]], one tuple for each batch
    /// let output = gpu.zeros::<u32>(2)?;
    ///
    /// let plan = Scatterer::<u32>::new(&gpu)?
    ///     .gather(Tensor::new(&data, &[2, 2]), Tensor::<i32>::new(&indices, &[2, 1]), &output)
    ///     .batch_dims(1)
    ///     .plan()?;
    /// gpu.run(&plan);
    /// assert_eq!(gpu.read_blocking(&output)?, [2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn gather<'a, I: IndexType>(
        &'a self,
        data: Tensor<'a, T>,
        indices: Tensor<'a, I>,
        output: impl Operand<'a, T>,
    ) -> Gather<'a> {
        Gather::new(&self.context, data.untyped, indices.untyped, output.into_slice())
    }
}
