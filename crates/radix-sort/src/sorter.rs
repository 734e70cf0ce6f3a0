//! The entry point.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, profile_of};
use upsweep_kernels::{Context, Error, Slice};

use crate::key::{Key, Order};
use crate::sort::Payload;
use crate::{Gather, KeyRanges, Sort};

/// Plans sorts by keys of type `K`, with values of type `V`: any `Pod` whose size is a multiple of 4
/// bytes. Values move in every pass, and may then have up to 16 KiB. For large ones [`argsort`](Self::argsort) and then
/// [`gather`](Self::gather) is faster.
#[derive(Clone, Debug)]
pub struct Sorter<K, V = u32> {
    pub(crate) context: Context,
    value_words: u32,
    types: PhantomData<fn(K, V)>,
}

/// As [`Sorter::new`], with `values` in place of `V`.
pub fn sorter<K, V>(context: Context, values: ElementType) -> Result<Sorter<K, V>, Error> {
    profile_of(&context).check()?;
    Ok(Sorter { context, value_words: values.words("V")?, types: PhantomData })
}

impl<K: Key, V: Pod> Sorter<K, V> {
    /// A sorter on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `V` is not a whole number of words, or [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        sorter(context.into(), ElementType::of::<V>())
    }

    /// Sorts keys alone.
    pub fn keys<'a>(&'a self, keys: Slice<'a>) -> Sort<'a> {
        self.sort(keys, Payload::None)
    }

    /// Sorts keys, and moves each value with its key.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (keys, values) = (gpu.buffer(&[3, -1, 3]), gpu.buffer(&[[0.0f32; 2], [1.0; 2], [2.0; 2]]));
    /// let sorter = Sorter::<i32, [f32; 2]>::new(&gpu.device)?;
    /// gpu.run(&sorter.pairs(Slice::new(&keys, 3), Slice::new(&values, 3)).plan()?);
    /// assert_eq!(gpu.read::<[f32; 2]>(&values), [[1.0; 2], [0.0; 2], [2.0; 2]]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn pairs<'a>(&'a self, keys: Slice<'a>, values: Slice<'a>) -> Sort<'a> {
        self.sort(keys, Payload::Values { values, words: self.value_words })
    }

    /// Writes to `indices`, as `u32`, the index of the first key in order, then that of the second,
    /// and so on. With rows or segments they still count from the start of `keys`, unless they
    /// are [in their line](Sort::indices_in_line). The keys are left
    /// as they are, unless the sort has an [`output`](Sort::output), which may be `keys` itself.
    pub fn argsort<'a>(&'a self, keys: Slice<'a>, indices: Slice<'a>) -> Sort<'a> {
        self.sort(keys, Payload::Indices(indices))
    }

    /// Sorts records in which a `V` directly follows each `K`. Any padding is part of `V`, and `K` is not packed.
    ///
    /// ```
    /// # use upsweep_radix_sort::{Slice, Sorter};
    /// # let gpu = upsweep_testkit::tuned();
    /// let entries = gpu.buffer(&[[9u32, 100], [4, 200]]);
    /// gpu.run(&Sorter::<u32, u32>::new(&gpu.device)?.records(Slice::new(&entries, 2)).plan()?);
    /// assert_eq!(gpu.read::<[u32; 2]>(&entries), [[4, 200], [9, 100]]);
    /// # Ok::<(), upsweep_radix_sort::Error>(())
    /// ```
    pub fn records<'a>(&'a self, records: Slice<'a>) -> Sort<'a> {
        self.sort(records, Payload::Interleaved { words: self.value_words })
    }

    fn sort<'a>(&'a self, keys: Slice<'a>, payload: Payload<'a>) -> Sort<'a> {
        Sort::new(&self.context, Order::of::<K>(), keys, payload)
    }

    /// Sets `output[i]` to `values[indices[i]]`, for values of type `V` and `u32` indices.
    pub fn gather<'a>(
        &'a self,
        values: Slice<'a>,
        indices: Slice<'a>,
        output: Slice<'a>,
    ) -> Gather<'a> {
        Gather::new(&self.context, self.value_words, [values, indices, output])
    }

    /// Sets `ranges[k]`, a `[u32; 2]`, to the start and the end of the run of key `k` in `keys`, which
    /// are unsigned and in ascending order.
    pub fn key_ranges<'a>(&'a self, keys: Slice<'a>, ranges: Slice<'a>) -> KeyRanges<'a> {
        KeyRanges::new(&self.context, Order::of::<K>(), keys, ranges)
    }
}
