//! The entry point for compactions.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, profile_of};
use upsweep_kernels::{Context, Error, Slice};

use crate::compaction::{Compaction, Criterion};
use crate::keep::{Keep, RunEnds};

/// Plans compactions of `T`, any `Pod` whose size is a multiple of 4 bytes, up to 16 KiB.
///
/// Each keeps the input's order, gives the same result on every run, and writes the number of its
/// results as a `u32` on the GPU. When the output is too short, the first results fill it and the
/// number tells how far to grow it, unless it is [`clamped`](Compaction::clamped). Each array must fit
/// one binding.
///
/// A *run* is a stretch of equal neighbours. `f32` and `f64` compare as they do in a sort: -0 equals +0, and
/// every NaN equals every other. All other types compare by their bits, and so do arrays and structs of floats.
#[derive(Clone, Debug)]
pub struct Compactor<T = u32> {
    pub(crate) context: Context,
    pub(crate) words: u32,
    run_ends: RunEnds,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Compactor<T> {
    /// A compactor on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `T` is not a whole number of words, or [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        Self::of(context.into(), ElementType::of::<T>())
    }

    pub(crate) fn of(context: Context, ty: ElementType) -> Result<Self, Error> {
        profile_of(&context).check()?;
        let run_ends = RunEnds { of_floats: ty.is_float() };
        Ok(Self { context, words: ty.words("T")?, run_ends, element: PhantomData })
    }

    /// Keeps the values whose `u32` flag is not zero.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (values, flags) = (gpu.buffer(&[0.5f32, 1.5, 2.5]), gpu.buffer(&[1u32, 0, 7]));
    /// let (output, kept) = (gpu.buffer(&[0f32; 3]), gpu.buffer(&[0u32]));
    /// let [v, f, o] = [&values, &flags, &output].map(|buffer| Slice::new(buffer, 3));
    /// gpu.run(&Compactor::<f32>::new(&gpu.device)?.select(v, f, o, Slice::new(&kept, 1)).plan()?);
    /// assert_eq!(gpu.read::<f32>(&output), [0.5, 2.5, 0.0]);
    /// assert_eq!(gpu.read::<u32>(&kept), [2]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn select<'a>(
        &'a self,
        values: Slice<'a>,
        flags: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Criterion::Flags(flags), Keep::Kept, values, kept).writing(output)
    }

    /// Writes the values whose `u32` flag is not zero and then the others, both in their order. `kept`
    /// gets the number of the first, and `output` must be as long as `values`.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (values, flags) = (gpu.buffer(&[1u32, 2, 3, 4]), gpu.buffer(&[0u32, 1, 0, 1]));
    /// let (output, kept) = (gpu.buffer(&[0u32; 4]), gpu.buffer(&[0u32]));
    /// let [v, f, o] = [&values, &flags, &output].map(|buffer| Slice::new(buffer, 4));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.partition(v, f, o, Slice::new(&kept, 1)).plan()?);
    /// assert_eq!((gpu.read::<u32>(&output), gpu.read::<u32>(&kept)), (vec![2, 4, 1, 3], vec![2]));
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn partition<'a>(
        &'a self,
        values: Slice<'a>,
        flags: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Criterion::Flags(flags), Keep::Sides, values, kept).writing(output)
    }

    /// Lists, as `u32`, the indices of the `u32` flags that are not zero.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (flags, list) = (gpu.buffer(&[0u32, 1, 0, 1]), gpu.buffer(&[0u32; 3]));
    /// let (kept, output) = (Slice::new(&list, 1), Slice::at(&list, 4, 2));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.indices(Slice::new(&flags, 4), output, kept).plan()?);
    /// assert_eq!(gpu.read::<u32>(&list), [2, 1, 3]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn indices<'a>(
        &'a self,
        flags: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        Compaction::new(&self.context, Criterion::Flags(flags), Keep::Kept, None, kept)
            .listing(output)
    }

    /// Keeps the last value of each run of equal ones, with its own bits.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (cells, list) = (gpu.buffer(&[7u32, 7, 9, 7]), gpu.buffer(&[0u32; 4]));
    /// let (kept, output) = (Slice::new(&list, 1), Slice::at(&list, 4, 3));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.unique(Slice::new(&cells, 4), output, kept).plan()?);
    /// assert_eq!(gpu.read::<u32>(&list), [3, 7, 9, 7]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn unique<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Criterion::RunEnds(self.run_ends), Keep::Kept, values, kept).writing(output)
    }

    /// Writes the last value and the `u32` length of each run of equal values.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let cells = gpu.buffer(&[7u32, 7, 7, 9]);
    /// let [unique, lengths, runs] = [(); 3].map(|()| gpu.buffer(&[0u32; 2]));
    /// let [u, l, r] = [&unique, &lengths, &runs].map(|buffer| Slice::new(buffer, 2));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.run_lengths(Slice::new(&cells, 4), u, l, r).plan()?);
    /// assert_eq!([&unique, &lengths, &runs].map(|it| gpu.read::<u32>(it)), [[7, 9], [3, 1], [2, 0]]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn run_lengths<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        lengths: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        let mut compaction =
            self.compaction(Criterion::RunEnds(self.run_ends), Keep::Lengths, values, kept);
        compaction.lengths = Some(lengths);
        compaction.writing(output)
    }

    /// Gives each value, as a `u32`, the number of its run of equal values, from 0.
    /// `output` must be as long as `values`.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (cells, numbers, runs) = (gpu.buffer(&[7u32, 7, 9]), gpu.buffer(&[0u32; 3]), gpu.buffer(&[0u32]));
    /// let [c, n] = [&cells, &numbers].map(|buffer| Slice::new(buffer, 3));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.run_numbers(c, n, Slice::new(&runs, 1)).plan()?);
    /// assert_eq!((gpu.read::<u32>(&numbers), gpu.read::<u32>(&runs)), (vec![0, 0, 1], vec![2]));
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn run_numbers<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Criterion::RunEnds(self.run_ends), Keep::Numbers, values, kept)
            .writing(output)
    }

    fn compaction<'a>(
        &'a self,
        criterion: Criterion<'a>,
        keep: Keep,
        values: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        Compaction::new(&self.context, criterion, keep, Some((values, self.words)), kept)
    }
}
