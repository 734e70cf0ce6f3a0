//! [`Filter`], the entry point of compactions by a caller's predicate.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, UserFunction, Wanted, profile_of};
use upsweep_kernels::{Context, CountOutput, Error, Operand, Slice};

use super::builder::{Compaction, Criterion};
use super::compactor::Compactor;
use super::parts::Writes;
use crate::engine::layout::Layout;
use crate::engine::load::Call;

/// Plans compactions of `T` by a predicate; see [`Compactor::with_predicate`].
#[derive(Clone, Debug)]
pub struct Filter<T> {
    context: Context,
    layout: Layout,
    predicate: UserFunction,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Compactor<T> {
    /// Makes a compactor that tests each value with your own predicate, and so needs no flags. `wgsl` defines
    /// `fn predicate(x: T, index: u32, parameters: P) -> bool`. It follows the rules of a
    /// [map](crate::Scanner::map), and gets an integer of 8 or 16 bits as a `u32` or an `i32`.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let filter = Compactor::<[f32; 2]>::with_predicate(&gpu, "
    ///     struct Particle { height: f32, age: f32 }
    ///     fn predicate(it: Particle, index: u32, lifetime: f32) -> bool { return it.age < lifetime; }")?;
    /// let (particles, lifetime) = (gpu.upload(&[[1f32, 0.5], [2.0, 9.0], [3.0, 1.5]])?, gpu.upload(&[2f32])?);
    /// let (alive, kept) = (gpu.zeros::<[f32; 2]>(2)?, gpu.zeros::<u32>(1)?);
    /// let select = filter.select(particles.slice(), alive.slice(), kept.slice());
    /// gpu.run(&select.parameters(lifetime.slice()).plan()?);
    /// assert_eq!(gpu.read_blocking(&alive)?, [[1.0, 0.5], [3.0, 1.5]]);
    /// assert_eq!(gpu.read_blocking(&kept)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the predicate does not compile or its types do
    /// not match. Fails with [`Error::InvalidArgument`] if `T` is too large or has a size that a [`Compactor`] refuses,
    /// and with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn with_predicate(context: impl Into<Context>, wgsl: &str) -> Result<Filter<T>, Error> {
        Filter::of(context.into(), ElementType::of::<T>(), wgsl)
    }
}

impl<T: Pod> Filter<T> {
    /// Like [`Compactor::with_predicate`], for a type that is described at run time.
    pub(crate) fn of(context: Context, ty: ElementType, wgsl: &str) -> Result<Self, Error> {
        let Compactor::<T> { context, layout, .. } = Compactor::of(context, ty)?;
        let element = Call::argument("T", ty, layout)?;
        let predicate = UserFunction::new(
            profile_of(&context).reader,
            "predicate",
            wgsl,
            element,
            Wanted::Bool,
        )?;
        Ok(Self { context, layout, predicate, element: PhantomData })
    }
}

impl<T> Filter<T> {
    /// Keeps the values for which the predicate holds.
    pub fn select<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, T>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(Writes::Kept, values.into_slice(), kept.into_count_output())
            .writing(output.into_slice())
    }

    /// Lists, as `u32`, the indices of the values for which the predicate holds.
    pub fn indices<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, u32>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(Writes::Kept, values.into_slice(), kept.into_count_output())
            .listing(output.into_slice())
    }

    /// Writes the values for which the predicate holds and then the others, as [`Compactor::partition`] does.
    pub fn partition<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, T>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(Writes::Partition, values.into_slice(), kept.into_count_output())
            .writing(output.into_slice())
    }

    fn compaction<'a>(
        &'a self,
        writes: Writes,
        values: Slice<'a>,
        kept: Option<Slice<'a>>,
    ) -> Compaction<'a> {
        let criterion = Criterion::Predicate(&self.predicate);
        Compaction::new(&self.context, criterion, writes, Some((values, self.layout)), kept)
    }
}
