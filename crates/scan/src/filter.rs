//! Compaction by a caller's predicate.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, UserFunction, Wanted, profile_of};
use upsweep_kernels::{Context, Error, Slice};

use crate::Compactor;
use crate::array::Layout;
use crate::compaction::{Compaction, Criterion};
use crate::element::Call;
use crate::keep::Keep;

/// Plans compactions of `T` by a predicate; see [`Compactor::with_predicate`].
#[derive(Clone, Debug)]
pub struct Filter<T> {
    context: Context,
    words: u32,
    predicate: UserFunction,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Compactor<T> {
    /// A compactor that needs no flags. `wgsl` defines
    /// `fn predicate(x: T, index: u32, parameters: P) -> bool`, by the rules of a
    /// [map](crate::Scanner::map), except that `T` is a whole number of words.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let filter = Compactor::<[f32; 2]>::with_predicate(&gpu.device, "
    ///     struct Particle { height: f32, age: f32 }
    ///     fn predicate(it: Particle, index: u32, lifetime: f32) -> bool { return it.age < lifetime; }")?;
    /// let particles = gpu.buffer(&[[1f32, 0.5], [2.0, 9.0], [3.0, 1.5]]);
    /// let (alive, kept, lifetime) = (gpu.buffer(&[0f32; 4]), gpu.buffer(&[0u32]), gpu.buffer(&[2f32]));
    /// let select = filter.select(Slice::new(&particles, 3), Slice::new(&alive, 2), Slice::new(&kept, 1));
    /// gpu.run(&select.parameters(Slice::new(&lifetime, 1)).plan()?);
    /// assert_eq!(gpu.read::<[f32; 2]>(&alive), [[1.0, 0.5], [3.0, 1.5]]);
    /// assert_eq!(gpu.read::<u32>(&kept), [2]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`new`](Self::new) and of [`Scanner::map`](crate::Scanner::map).
    pub fn with_predicate(context: impl Into<Context>, wgsl: &str) -> Result<Filter<T>, Error> {
        Filter::of(context.into(), ElementType::of::<T>(), wgsl)
    }
}

impl<T: Pod> Filter<T> {
    pub(crate) fn of(context: Context, ty: ElementType, wgsl: &str) -> Result<Self, Error> {
        let Compactor::<T> { context, words, .. } = Compactor::of(context, ty)?;
        let element = Call::argument("T", ty, Layout::words(words))?;
        let predicate = UserFunction::new(
            profile_of(&context).reader,
            "predicate",
            wgsl,
            element,
            Wanted::Verdict,
        )?;
        Ok(Self { context, words, predicate, element: PhantomData })
    }
}

impl<T> Filter<T> {
    /// Keeps the values for which the predicate holds.
    pub fn select<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Keep::Kept, values, kept).writing(output)
    }

    /// Lists their indices, as `u32`.
    pub fn indices<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Keep::Kept, values, kept).listing(output)
    }

    /// Writes those values and then the others, as [`Compactor::partition`] does.
    pub fn partition<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Keep::Sides, values, kept).writing(output)
    }

    fn compaction<'a>(&'a self, keep: Keep, values: Slice<'a>, kept: Slice<'a>) -> Compaction<'a> {
        let criterion = Criterion::Predicate(&self.predicate);
        Compaction::new(&self.context, criterion, keep, Some((values, self.words)), kept)
    }
}
