//! [`Compactor`], the entry point of compactions by flags and by runs.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, profile_of};
use upsweep_kernels::{Array, Context, CountOutput, Error, IntoSlice, Operand, Slice};

use super::builder::{Compaction, Criterion};
use super::parts::{RunEnds, Writes};
use super::predicate::PredicateFlags;
use crate::engine::layout::Layout;

/// The flags of a compaction: a [`Slice`], or an [`Array`] of words or of bytes. A flag is set unless it is zero. An
/// array of bytes needs no option [`byte_flags`](Compaction::byte_flags). [`Filter::flags`](crate::Filter::flags) gives
/// the flags of a predicate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds no flags",
    label = "give an array of `u32` or `u8`, or a `Slice`"
)]
pub trait Flags<'a> {
    #[doc(hidden)]
    fn into_criterion(self) -> Criterion<'a>;
}

macro_rules! flag_arrays {
    ($($array:ty),*) => {$(
        impl<'a> Flags<'a> for $array {
            fn into_criterion(self) -> Criterion<'a> {
                Criterion::Flags(self.into_slice())
            }
        }
    )*};
}

flag_arrays!(Slice<'a>, &'a Array<u32>, &'a Array<i32>, &'a Array<u8>, &'a Array<bool>);

impl<'a> Flags<'a> for PredicateFlags<'a> {
    fn into_criterion(self) -> Criterion<'a> {
        Criterion::Columns(self)
    }
}

/// Plans compactions of `T`, which is any `Pod` of 1 or 2 bytes, or of a multiple of 4 bytes up to 16 KiB. Elements of
/// 1 or 2 bytes are packed without padding.
///
/// Every compaction keeps the input's order, gives the same result on every run, and writes the number of its
/// results to the counts of its output arrays and to `kept`, which is one `u32` on the GPU or `None`. If the output is
/// too short, the first results fill it and the number tells how far to grow it, unless it is
/// [`clamped`](Compaction::clamped). Each array must fit one binding.
///
/// A *run* is a sequence of equal neighbours. Floats compare as they do in a sort: -0 equals +0, and
/// every NaN equals every other. All other types compare by their bits, and so do arrays and structs of floats.
#[derive(Clone, Debug)]
pub struct Compactor<T = u32> {
    pub(crate) context: Context,
    pub(crate) layout: Layout,
    run_ends: RunEnds,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Compactor<T> {
    /// Makes a compactor.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if `T` has none of the sizes above, and with [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        Self::of(context.into(), ElementType::of::<T>())
    }

    /// Like [`new`](Self::new), for a type that is described at run time.
    pub(crate) fn of(context: Context, ty: ElementType) -> Result<Self, Error> {
        profile_of(&context).check()?;
        let run_ends = RunEnds { of_floats: ty.is_float() };
        Ok(Self { context, layout: Layout::compacted("T", ty)?, run_ends, element: PhantomData })
    }

    /// Keeps the values whose `u32` flag is not zero.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (values, flags) = (gpu.upload(&[0.5f32, 1.5, 2.5])?, gpu.upload(&[1u32, 0, 7])?);
    /// let output = gpu.with_capacity::<f32>(3)?;
    /// let compactor = Compactor::<f32>::new(&gpu)?;
    /// gpu.run(&compactor.select(&values, &flags, &output, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [0.5, 2.5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn select<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        flags: impl Flags<'a>,
        output: impl Operand<'a, T>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(
            flags.into_criterion(),
            Writes::Kept,
            values.into_slice(),
            kept.into_count_output(),
        )
        .writing(output.into_slice())
    }

    /// Writes the values whose `u32` flag is not zero and then the others, and keeps the order on both sides. `kept`
    /// gets the number of flagged values. `output` must be as long as `values`.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (values, flags) = (gpu.upload(&[1u32, 2, 3, 4])?, gpu.upload(&[0u32, 1, 0, 1])?);
    /// let (output, kept) = (gpu.zeros::<u32>(4)?, gpu.zeros::<u32>(1)?);
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// gpu.run(&compactor.partition(&values, &flags, &output, &kept).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [2, 4, 1, 3]);
    /// assert_eq!(gpu.read_blocking(&kept)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn partition<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        flags: impl Flags<'a>,
        output: impl Operand<'a, T>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(
            flags.into_criterion(),
            Writes::Partition,
            values.into_slice(),
            kept.into_count_output(),
        )
        .writing(output.into_slice())
    }

    /// Lists, as `u32`, the indices of the `u32` flags that are not zero.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let flags = gpu.upload(&[0u32, 1, 0, 1])?;
    /// let (output, kept) = (gpu.with_capacity::<u32>(4)?, gpu.zeros::<u32>(1)?);
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// gpu.run(&compactor.indices(&flags, &output, &kept).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [1, 3]);
    /// assert_eq!(gpu.read_blocking(&kept)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn indices<'a>(
        &'a self,
        flags: impl Flags<'a>,
        output: impl Operand<'a, u32>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        Compaction::new(
            &self.context,
            flags.into_criterion(),
            Writes::Kept,
            None,
            kept.into_count_output(),
        )
        .listing(output.into_slice())
    }

    /// Keeps the last value of each run of equal values. Its bits are copied exactly, which matters for the zeros and
    /// the NaNs.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let cells = gpu.upload(&[7u32, 7, 9, 7])?;
    /// let output = gpu.with_capacity::<u32>(4)?;
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// gpu.run(&compactor.unique(&cells, &output, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&output)?, [7, 9, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn unique<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, T>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(
            Criterion::RunEnds(self.run_ends),
            Writes::Kept,
            values.into_slice(),
            kept.into_count_output(),
        )
        .writing(output.into_slice())
    }

    /// Run-length encodes `values`: writes the last value and the `u32` length of each run of equal values.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let cells = gpu.upload(&[7u32, 7, 7, 9])?;
    /// let (unique, lengths) = (gpu.with_capacity::<u32>(4)?, gpu.with_capacity::<u32>(4)?);
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// gpu.run(&compactor.run_lengths(&cells, &unique, &lengths, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&unique)?, [7, 9]);
    /// assert_eq!(gpu.read_blocking(&lengths)?, [3, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_lengths<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, T>,
        lengths: impl Operand<'a, u32>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        let mut compaction = self.compaction(
            Criterion::RunEnds(self.run_ends),
            Writes::RunLengths,
            values.into_slice(),
            kept.into_count_output(),
        );
        compaction.lengths = Some(lengths.into_slice());
        compaction.writing(output.into_slice())
    }

    /// Numbers the runs of equal values from 0, and writes the `u32` number of its run for each value. `kept` gets the
    /// number of runs. `output` must be as long as `values`.
    ///
    /// ```
    /// use upsweep_scan::{Compactor, Error, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let cells = gpu.upload(&[7u32, 7, 9])?;
    /// let (numbers, runs) = (gpu.zeros::<u32>(3)?, gpu.zeros::<u32>(1)?);
    /// let compactor = Compactor::<u32>::new(&gpu)?;
    /// gpu.run(&compactor.run_numbers(&cells, &numbers, &runs).plan()?);
    /// assert_eq!(gpu.read_blocking(&numbers)?, [0, 0, 1]);
    /// assert_eq!(gpu.read_blocking(&runs)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn run_numbers<'a>(
        &'a self,
        values: impl Operand<'a, T>,
        output: impl Operand<'a, u32>,
        kept: impl CountOutput<'a>,
    ) -> Compaction<'a> {
        self.compaction(
            Criterion::RunEnds(self.run_ends),
            Writes::RunNumbers,
            values.into_slice(),
            kept.into_count_output(),
        )
        .writing(output.into_slice())
    }

    fn compaction<'a>(
        &'a self,
        criterion: Criterion<'a>,
        writes: Writes,
        values: Slice<'a>,
        kept: Option<Slice<'a>>,
    ) -> Compaction<'a> {
        Compaction::new(&self.context, criterion, writes, Some((values, self.layout)), kept)
    }
}
