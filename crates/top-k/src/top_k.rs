//! [`TopK`], which starts the builders of top-k and of searches by rank.

use std::marker::PhantomData;

use upsweep_kernels::internal::{length, profile_of};
use upsweep_kernels::{Context, Error, Indices, Operand};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::ranks::Wanted;
use crate::{QuantileOutput, Ranks, Selection};

/// Finds keys of type `K` by their rank, without sorting them all.
///
/// Each operation works on *lines*. A line is the whole input, one of its rows, or one of its runs along an axis.
/// An output has the shape of the input, except that each line is as long as its number of results.
///
/// Floats compare as numbers unless `total_order` is asked for: -0 equals +0, and every NaN is the largest key.
#[derive(Clone, Debug)]
pub struct TopK<K> {
    context: Context,
    key: PhantomData<fn(K)>,
}

impl<K: Key> TopK<K> {
    /// Makes a `TopK` for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, key: PhantomData })
    }

    /// Writes each line's `k` largest keys to `values`, the largest first, and their `u32` indices within the line
    /// to `indices`. Ties go to the earlier index. `k` may be at most the length of a line. The [crate's front
    /// page](crate) has an example.
    #[doc(alias = "topk")]
    pub fn largest<'a, I: Indices<'a>>(
        &'a self,
        input: impl Operand<'a, K>,
        k: impl TryInto<u64>,
        values: impl Operand<'a, K>,
        indices: I,
    ) -> Selection<'a> {
        Selection::new(
            &self.context,
            Order::of::<K>().descending(),
            length(k),
            [input.into_slice(), values.into_slice(), indices.into_slice()],
            I::WORDS,
        )
    }

    /// Writes each line's `k` smallest keys to `values`, the smallest first, and their `u32` indices within the
    /// line to `indices`. Ties go to the earlier index. `k` may be at most the length of a line.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, TopK};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let keys = gpu.upload(&[5i32, -1, 3, -1])?;
    /// let (values, indices) = (gpu.zeros::<i32>(3)?, gpu.zeros::<u32>(3)?);
    /// gpu.run(&TopK::<i32>::new(&gpu)?.smallest(&keys, 3, &values, &indices).plan()?);
    /// assert_eq!(gpu.read_blocking(&values)?, [-1, -1, 3]);
    /// assert_eq!(gpu.read_blocking(&indices)?, [1, 3, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn smallest<'a, I: Indices<'a>>(
        &'a self,
        input: impl Operand<'a, K>,
        k: impl TryInto<u64>,
        values: impl Operand<'a, K>,
        indices: I,
    ) -> Selection<'a> {
        Selection::new(
            &self.context,
            Order::of::<K>(),
            length(k),
            [input.into_slice(), values.into_slice(), indices.into_slice()],
            I::WORDS,
        )
    }

    /// Writes each line's `k`-th smallest key to `values`. A `k` of 1 gives the smallest.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, TopK};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, values) = (gpu.upload(&[5u32, 1, 3, 9, 7, 8])?, gpu.zeros::<u32>(2)?);
    /// gpu.run(&TopK::<u32>::new(&gpu)?.kth_smallest(&keys, 2, &values).rows(3).plan()?);
    /// assert_eq!(gpu.read_blocking(&values)?, [3, 8]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "kthvalue")]
    pub fn kth_smallest<'a>(
        &'a self,
        input: impl Operand<'a, K>,
        k: impl TryInto<u64>,
        values: impl Operand<'a, K>,
    ) -> Ranks<'a> {
        Ranks::new(
            &self.context,
            Order::of::<K>(),
            Wanted::Kth(length(k)),
            input.into_slice(),
            (values.into_slice(), None),
        )
    }

    /// Writes each line's `k`-th largest key to `values`. A `k` of 1 gives the largest.
    pub fn kth_largest<'a>(
        &'a self,
        input: impl Operand<'a, K>,
        k: impl TryInto<u64>,
        values: impl Operand<'a, K>,
    ) -> Ranks<'a> {
        Ranks::new(
            &self.context,
            Order::of::<K>().descending(),
            Wanted::Kth(length(k)),
            input.into_slice(),
            (values.into_slice(), None),
        )
    }

    /// Writes each line's median to `values`. Of an even number of keys, the median is the lower of the middle two,
    /// unless you choose another [`method`](Ranks::method). The median of a line with a NaN is NaN.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, TopK};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (times, median) = (gpu.upload(&[9f32, 2.0, 4.0, 1.0])?, gpu.zeros::<f32>(1)?);
    /// gpu.run(&TopK::<f32>::new(&gpu)?.median(&times, &median).plan()?);
    /// assert_eq!(gpu.read_blocking(&median)?, [2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn median<'a>(
        &'a self,
        input: impl Operand<'a, K>,
        values: impl QuantileOutput<'a, K>,
    ) -> Ranks<'a> {
        Ranks::new(
            &self.context,
            Order::of::<K>(),
            Wanted::Median,
            input.into_slice(),
            values.into_output(),
        )
    }

    /// Writes to `values` each line's quantile for each of the `fractions`, which lie between 0 and 1.
    ///
    /// Among `n` keys in ascending order, the quantile is the key at `floor(fraction * (n - 1))`, as with NumPy's
    /// method `lower`. The product is rounded to an `f64` as it is there, so 0.29 of 101 keys is the key at 28.
    /// The option [`method`](Ranks::method) interpolates instead. Every quantile of a line with a NaN is NaN.
    ///
    /// There may be at most 1,024 fractions. Each takes at most as long as a median, and all together about as
    /// long as a sort at most.
    ///
    /// ```
    /// use upsweep_top_k::{Error, Gpu, TopK};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let keys = gpu.upload(&Vec::from_iter((0..=100u32).rev()))?;
    /// let values = gpu.zeros::<u32>(3)?;
    /// gpu.run(&TopK::<u32>::new(&gpu)?.quantiles(&keys, &[0.0, 0.99, 1.0], &values).plan()?);
    /// assert_eq!(gpu.read_blocking(&values)?, [0, 99, 100]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn quantiles<'a>(
        &'a self,
        input: impl Operand<'a, K>,
        fractions: &'a [f64],
        values: impl QuantileOutput<'a, K>,
    ) -> Ranks<'a> {
        Ranks::new(
            &self.context,
            Order::of::<K>(),
            Wanted::Quantiles(fractions),
            input.into_slice(),
            values.into_output(),
        )
    }
}
