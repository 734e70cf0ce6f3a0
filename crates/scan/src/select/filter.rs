//! [`Filter`], the entry point of compactions by a caller's predicate.

use std::marker::PhantomData;

use upsweep_kernels::internal::{Column, ElementType, Units, UserFunction, Wanted, profile_of};
use upsweep_kernels::{Columns, Context, CountOutput, Error, Input, Operand, Slice};

use super::builder::{Compaction, Criterion};
use super::compactor::Compactor;
use super::parts::Writes;
use super::predicate::{ColumnPredicate, PredicateFlags};
use crate::engine::layout::Layout;
use crate::engine::load::Call;

/// Plans compactions of `T` by a predicate; see [`Compactor::with_predicate`].
#[derive(Clone, Debug)]
pub struct Filter<T> {
    context: Context,
    /// If a compaction can move a `T`: the predicate as the compaction's own kernel calls it, and the layout of a `T`.
    plain: Option<(UserFunction, Layout)>,
    of_columns: ColumnPredicate,
    element: PhantomData<fn(T) -> T>,
}

impl<T> Compactor<T> {
    /// Makes a compactor that tests each value with your own predicate, and so needs no flags. `wgsl` defines
    /// `fn predicate(x: T, index: u32, parameters: P) -> bool`. It follows the rules of a
    /// [map](crate::Scanner::map). `T` may also be a tuple of [`Columns`], for each of which the predicate then has an
    /// argument; see [`Filter::flags`].
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let filter = Compactor::<[f32; 2]>::with_predicate(&gpu, "
    ///     struct Particle { height: f32, age: f32 }
    ///     fn predicate(it: Particle, index: u32, lifetime: f32) -> bool { return it.age < lifetime; }")?;
    /// let (particles, lifetime) = (gpu.upload(&[[1f32, 0.5], [2.0, 9.0], [3.0, 1.5]])?, gpu.upload(&[2f32])?);
    /// let alive = gpu.with_capacity::<[f32; 2]>(3)?;
    /// let select = filter.select(&particles, &alive, None);
    /// gpu.run(&select.parameters(&lifetime).plan()?);
    /// assert_eq!(gpu.read_blocking(&alive)?, [[1.0, 0.5], [3.0, 1.5]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the predicate does not compile or its types do
    /// not match. Fails with [`Error::InvalidArgument`] if `T` is too large or has a size that a map refuses, and
    /// with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn with_predicate<const IS_TUPLE: bool>(
        context: impl Into<Context>,
        wgsl: &str,
    ) -> Result<Filter<T>, Error>
    where
        T: Columns<IS_TUPLE>,
    {
        Filter::of(context.into(), T::element_types(), wgsl)
    }
}

impl<T> Filter<T> {
    /// Like [`Compactor::with_predicate`], for one or more types that are described at run time.
    pub(crate) fn of(context: Context, types: Vec<ElementType>, wgsl: &str) -> Result<Self, Error> {
        let reader = profile_of(&context).reader;
        profile_of(&context).check()?;
        Units::check_some("T", &types)?;
        let mut plain = None;
        if let [ty] = types[..]
            && ty != ElementType::of::<bool>()
            && let Ok(Compactor { layout, .. }) = Compactor::<u32>::of(context.clone(), ty)
        {
            let element = Call::argument("T", ty, layout)?;
            plain = Some((
                UserFunction::new(reader, "predicate", wgsl, element, Wanted::Bool)?,
                layout,
            ));
        }
        let of_columns = ColumnPredicate::new(reader, wgsl, types)?;
        Ok(Self { context, plain, of_columns, element: PhantomData })
    }

    /// Returns the flags that the predicate gives for `input`, by which a [`Compactor`] selects or partitions any other
    /// column. The input is an array, a [`View`](crate::View) or a tuple of them. The predicate's
    /// [`parameters`](Compaction::parameters) go to that compaction.
    ///
    /// ```
    /// use upsweep_scan::{Array, Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let late = Compactor::<(u16, u16)>::with_predicate(&gpu, "
    ///     fn predicate(due: u32, shipped: u32) -> bool { return shipped > due; }")?;
    /// let (due, shipped) = (Array::upload(&gpu, &[5u16, 5, 9])?, Array::upload(&gpu, &[6u16, 4, 12])?);
    /// let (orders, output) = (Array::upload(&gpu, &[70u64, 71, 72])?, Array::<u64>::with_capacity(&gpu, 3)?);
    /// let compactor = Compactor::<u64>::new(&gpu)?;
    /// gpu.run(&compactor.select(&orders, late.flags((&due, &shipped)), &output, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [70, 72]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flags<'a>(&'a self, input: impl Input<'a, T>) -> PredicateFlags<'a> {
        PredicateFlags { predicate: &self.of_columns, input: input.into_columns() }
    }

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

    /// Lists, as `u32`, the indices of the values for which the predicate holds. The values are an array, a
    /// [`View`](crate::View) or a tuple of them.
    pub fn indices<'a>(
        &'a self,
        values: impl Input<'a, T>,
        output: impl Operand<'a, u32>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(Writes::Kept, values, kept.into_count_output()).listing(output.into_slice())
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
        values: impl Input<'a, T>,
        kept: Option<Slice<'a>>,
    ) -> Compaction<'a> {
        let flags = self.flags(values);
        let (criterion, values) = match (&self.plain, Column::only_array(&flags.input)) {
            (Some((predicate, layout)), Some(values)) => {
                (Criterion::Predicate(predicate), Some((values, *layout)))
            }
            _ => (Criterion::Columns(flags), None),
        };
        Compaction::new(&self.context, criterion, writes, values, kept)
    }
}
