//! Scatters and gathers of host slices, on a device that Upsweep opens on first use and then keeps. Each call
//! uploads its tensors, runs one plan and reads the result back.
//!
//! A tensor here is a pair of its elements and its shape.

use upsweep_kernels::internal::{RoundTrip, shared_gpu};

use crate::shapes::{Shapes, element_count};
use crate::{
    Element, Error, GatherOptions, IndexType, ScatterOptions, Scatterer, Slice, Status, Tensor,
    wgpu,
};

/// Scatters `updates` into the host slice `data`. To use a device of your own, call [`Scatterer::scatter_slice`].
///
/// # Errors
/// Fails with [`Error::NoDevice`] if there is no GPU, and otherwise whenever [`Scatterer::scatter_slice`] does.
pub async fn scatter<T: Element, I: IndexType>(
    data: (&mut [T], &[usize]),
    indices: (&[I], &[usize]),
    updates: (&[T], &[usize]),
    options: impl Into<ScatterOptions>,
) -> Result<(), Error> {
    let (context, queue) = shared_gpu().await?;
    Scatterer::new(&context)?.scatter_slice(&queue, data, indices, updates, options).await
}

/// Gathers from the host slice `data`, and returns the output's elements and its shape. To use a device of your
/// own, call [`Scatterer::gather_slice`].
///
/// # Errors
/// Fails with [`Error::NoDevice`] if there is no GPU, and otherwise whenever [`Scatterer::gather_slice`] does.
pub async fn gather<T: Element, I: IndexType>(
    data: (&[T], &[usize]),
    indices: (&[I], &[usize]),
    options: GatherOptions,
) -> Result<(Vec<T>, Vec<usize>), Error> {
    let (context, queue) = shared_gpu().await?;
    Scatterer::new(&context)?.gather_slice(&queue, data, indices, options).await
}

impl<T: Element> Scatterer<T> {
    /// Scatters `updates` into the host slice `data`. Each tensor is a pair of its elements and its shape.
    ///
    /// # Errors
    /// Fails if a slice's length is not the product of its shape, if [`Scatter::plan`](crate::Scatter::plan)
    /// refuses the shapes or the options, or if the device fails. Unless the options clamp it, an index out of
    /// range gives [`Error::IndexOutOfRange`] for the first bad tuple. After any error, `data` is unchanged.
    pub async fn scatter_slice<I: IndexType>(
        &self,
        queue: &wgpu::Queue,
        data: (&mut [T], &[usize]),
        indices: (&[I], &[usize]),
        updates: (&[T], &[usize]),
        options: impl Into<ScatterOptions>,
    ) -> Result<(), Error> {
        let options = options.into();
        let shapes = Shapes::of_scatter(data.1, indices.1, updates.1, options.axis)?;
        let prepare = |call: &mut RoundTrip<'_>| {
            let on_gpu = Uploaded::new(call, "data", (data.0, data.1))?;
            call.read_back(&on_gpu.buffer, size_of_val(data.0));
            let status = call.output::<Status>("status", 1)?;
            let indices = Uploaded::new(call, "indices", indices)?;
            let updates = Uploaded::new(call, "updates", updates)?;
            let scatter = self.scatter(on_gpu.tensor(), indices.tensor::<I>(), updates.tensor());
            scatter.options(options).status(Slice::new(&status, 2)).plan()
        };
        let read = RoundTrip::run(&self.context, queue, prepare).await?;
        check_status(read.get(1), indices.0, &shapes, options.clamps)?;
        let result = elements(read.get(0))?;
        data.0.copy_from_slice(&result);
        Ok(())
    }

    /// Gathers from the host slice `data`, and returns the output's elements and its shape. Each tensor is a pair
    /// of its elements and its shape.
    ///
    /// # Errors
    /// Fails if a slice's length is not the product of its shape, if [`Gather::plan`](crate::Gather::plan) refuses
    /// the shapes or the options, or if the device fails. Unless the options clamp it, an index out of range gives
    /// [`Error::IndexOutOfRange`] for the first bad tuple.
    pub async fn gather_slice<I: IndexType>(
        &self,
        queue: &wgpu::Queue,
        data: (&[T], &[usize]),
        indices: (&[I], &[usize]),
        options: GatherOptions,
    ) -> Result<(Vec<T>, Vec<usize>), Error> {
        let shapes = Shapes::new(data.1, indices.1, options.batch_dims, options.axis)?;
        let len = element_count("output", &shapes.slices)?;
        let prepare = |call: &mut RoundTrip<'_>| {
            let output = call.output::<T>("output", len.into())?;
            let status = call.output::<Status>("status", 1)?;
            let data = Uploaded::new(call, "data", data)?;
            let indices = Uploaded::new(call, "indices", indices)?;
            let gather =
                self.gather(data.tensor(), indices.tensor::<I>(), Slice::new(&output, len));
            gather.options(options).status(Slice::new(&status, 2)).plan()
        };
        let read = RoundTrip::run(&self.context, queue, prepare).await?;
        check_status(read.get(1), indices.0, &shapes, options.clamps)?;
        Ok((elements(read.get(0))?, shapes.slices))
    }
}

/// A host tensor that has been copied to a buffer.
struct Uploaded<'a> {
    buffer: wgpu::Buffer,
    len: usize,
    shape: &'a [usize],
}

impl<'a> Uploaded<'a> {
    fn new<T: Element>(
        call: &RoundTrip<'_>,
        argument: &'static str,
        (elements, shape): (&[T], &'a [usize]),
    ) -> Result<Self, Error> {
        let (len, needed) = (elements.len(), element_count(argument, shape)?);
        if len != needed as usize {
            let reason = format!("it has {len} elements, but its shape {shape:?} has {needed}");
            return Err(Error::InvalidArgument { argument, reason });
        }
        Ok(Self { buffer: call.upload(argument, bytemuck::cast_slice(elements))?, len, shape })
    }

    fn tensor<T: Element>(&self) -> Tensor<'_, T> {
        Tensor::new(Slice::new(&self.buffer, self.len), self.shape)
    }
}

/// Converts bytes that were read back into elements. The conversion is checked, because not every byte is a `bool`.
fn elements<T: Element>(bytes: &[u8]) -> Result<Vec<T>, Error> {
    let elements =
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::checked::try_pod_read_unaligned);
    let invalid = |_| Error::Device { reason: "it returned a `bool` that is not 0 or 1".into() };
    elements.collect::<Result<_, _>>().map_err(invalid)
}

/// Turns a status that reports bad tuples into an error. The GPU only says which tuple was the first, so this
/// function looks in that tuple for the index that is out of range.
fn check_status<I: IndexType>(
    status: &[u8],
    indices: &[I],
    shapes: &Shapes,
    clamps: bool,
) -> Result<(), Error> {
    let status: Status = bytemuck::pod_read_unaligned(status);
    if status.bad_tuples == 0 {
        return Ok(());
    }
    let tuple = status.first_bad_tuple as usize;
    let values = indices.iter().skip(tuple * shapes.bounds.len()).map(|&index| index.into());
    for ((value, &bound), axis) in values.zip(&shapes.bounds).zip(shapes.first_axis..) {
        let is_in_range = (-i64::from(bound)..i64::from(bound)).contains(&value);
        // Clamping cannot mend an index into an empty axis.
        if !is_in_range && (!clamps || bound == 0) {
            return Err(Error::IndexOutOfRange { tuple, axis, value, bound: bound as usize });
        }
    }
    Ok(())
}
