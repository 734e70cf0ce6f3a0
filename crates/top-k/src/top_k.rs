//! The entry point.

use std::marker::PhantomData;

use upsweep_kernels::internal::{length, profile_of};
use upsweep_kernels::{Context, Error, Slice};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::ranks::Wanted;
use crate::{Ranks, Selection};

/// Finds keys of type `K` by their rank, without sorting them all.
///
/// Each operation works on *lines*: the whole input, its rows, or its runs along an axis. The outputs have
/// the input's shape, with their own length in place of the lines'.
///
/// Floats compare as numbers unless `total_order` is asked for: -0 equals +0, and every NaN is the largest key.
#[derive(Clone, Debug)]
pub struct TopK<K> {
    context: Context,
    key: PhantomData<fn(K)>,
}

impl<K: Key> TopK<K> {
    /// One on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, key: PhantomData })
    }

    /// Writes each line's `k` largest keys to `values`, the largest first, and their `u32` indices within the
    /// line to `indices`. Ties go to the earlier index. `k` is at most the length of a line. The crate's front
    /// page has an example.
    #[doc(alias = "topk")]
    pub fn largest<'a>(
        &'a self,
        input: Slice<'a>,
        k: impl TryInto<u64>,
        values: Slice<'a>,
        indices: Slice<'a>,
    ) -> Selection<'a> {
        Selection::new(
            &self.context,
            Order::of::<K>().descending(),
            length(k),
            [input, values, indices],
        )
    }

    /// The same for the smallest keys, the smallest first.
    ///
    /// ```
    /// let (values, indices) = upsweep_top_k::blocking::smallest(&[5, -1, 3, -1], 3, 4)?;
    /// assert_eq!((values, indices), (vec![-1, -1, 3], vec![1, 3, 2]));
    /// # Ok::<(), upsweep_top_k::Error>(())
    /// ```
    pub fn smallest<'a>(
        &'a self,
        input: Slice<'a>,
        k: impl TryInto<u64>,
        values: Slice<'a>,
        indices: Slice<'a>,
    ) -> Selection<'a> {
        Selection::new(&self.context, Order::of::<K>(), length(k), [input, values, indices])
    }

    /// Writes each line's `k`-th smallest key to `values`. The smallest has a `k` of 1.
    ///
    /// ```
    /// assert_eq!(upsweep_top_k::blocking::kth_smallest(&[5, 1, 3, 9, 7, 8], 2, 3)?, [3, 8]);
    /// # Ok::<(), upsweep_top_k::Error>(())
    /// ```
    #[doc(alias = "kthvalue")]
    pub fn kth_smallest<'a>(
        &'a self,
        input: Slice<'a>,
        k: impl TryInto<u64>,
        values: Slice<'a>,
    ) -> Ranks<'a> {
        Ranks::new(&self.context, Order::of::<K>(), Wanted::Kth(length(k)), input, values)
    }

    /// The same for the `k`-th largest.
    pub fn kth_largest<'a>(
        &'a self,
        input: Slice<'a>,
        k: impl TryInto<u64>,
        values: Slice<'a>,
    ) -> Ranks<'a> {
        Ranks::new(
            &self.context,
            Order::of::<K>().descending(),
            Wanted::Kth(length(k)),
            input,
            values,
        )
    }

    /// Writes each line's median to `values`: of an even number of keys, the lower middle one. The median
    /// of a line with a NaN is NaN.
    ///
    /// ```
    /// # use upsweep_top_k::{Slice, TopK};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (times, median) = (gpu.buffer(&[9f32, 2.0, 4.0, 1.0]), gpu.buffer(&[0f32]));
    /// gpu.run(&TopK::<f32>::new(&gpu.device)?.median(Slice::new(&times, 4), Slice::new(&median, 1)).plan()?);
    /// assert_eq!(gpu.read::<f32>(&median), [2.0]);
    /// # Ok::<(), upsweep_top_k::Error>(())
    /// ```
    pub fn median<'a>(&'a self, input: Slice<'a>, values: Slice<'a>) -> Ranks<'a> {
        self.quantiles(input, &[0.5], values)
    }

    /// Writes a key of each line for each of the `fractions`, which run from 0 to 1. Of `n` keys in order, that
    /// is the one at `floor(fraction * (n - 1))`, as by NumPy's method `lower`. The product is rounded to an
    /// `f64` as it is there, so 0.29 of 101 keys is the one at 28. Every quantile of a line with a NaN is NaN.
    /// Each fraction takes as long as a median, so for more than a few a sort is faster, and there are at most 1,024.
    ///
    /// ```
    /// let keys: Vec<u32> = (0..=100).rev().collect();
    /// assert_eq!(upsweep_top_k::blocking::quantiles(&keys, &[0.0, 0.99, 1.0], 101)?, [0, 99, 100]);
    /// # Ok::<(), upsweep_top_k::Error>(())
    /// ```
    pub fn quantiles<'a>(
        &'a self,
        input: Slice<'a>,
        fractions: &'a [f64],
        values: Slice<'a>,
    ) -> Ranks<'a> {
        Ranks::new(&self.context, Order::of::<K>(), Wanted::Quantiles(fractions), input, values)
    }
}
