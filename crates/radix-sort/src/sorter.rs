//! [`Sorter`], from which every sort starts.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, Format, profile_of};
use upsweep_kernels::{Context, Error, Indices, IntoSlice, Operand};

use crate::key::{Key, Order};
use crate::ordinals::RunSort;
use crate::sort::Payload;
use crate::{Gather, KeyRanges, Sort};

/// Plans sorts by keys of type `K`, with values of type `V`.
///
/// `V` is any `Pod` type whose size is a multiple of 4 bytes, up to 16 KiB. Values of 12 bytes and more are moved only
/// once, by a gather after an argsort. Sorting them into [an output](Sort::output_values) saves a copy.
#[derive(Clone, Debug)]
pub struct Sorter<K, V = u32> {
    pub(crate) context: Context,
    key: Format,
    value: ElementType,
    value_words: u32,
    run: RunSort,
    types: PhantomData<fn(K, V)>,
}

/// Makes a sorter whose types are known only at run time, as they are in JavaScript. Its sorts of slices go by `key`
/// and `value`, whatever `K` and `V` are, and are laid out by `run`.
pub fn untyped_sorter<K, V>(
    context: Context,
    key: Format,
    value: ElementType,
    run: RunSort,
) -> Result<Sorter<K, V>, Error> {
    profile_of(&context).check()?;
    Ok(Sorter { context, key, value, value_words: value.words("V")?, run, types: PhantomData })
}

impl<K: Key, V: Pod> Sorter<K, V> {
    /// Makes a sorter for a `&wgpu::Device`, a [`Context`] or a [`Gpu`](crate::Gpu).
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if the size of `V` is not a multiple of 4 bytes, or with [`Error::Limit`]
    /// if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let (key, value) = (Order::of::<K>().format, ElementType::of::<V>());
        untyped_sorter(context.into(), key, value, |planner, sort| planner.run(sort))
    }

    /// Sorts keys that have no values.
    pub fn keys<'a, A: Operand<'a, K>>(&'a self, keys: A) -> Sort<'a, A::Element> {
        self.sort(keys, Payload::None)
    }

    /// Sorts keys, and moves each value with its key.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, values) = (gpu.upload(&[3, -1, 3])?, gpu.upload(&[[0.0f32; 2], [1.0; 2], [2.0; 2]])?);
    /// gpu.run(&Sorter::<i32, [f32; 2]>::new(&gpu)?.pairs(&keys, &values).plan()?);
    /// assert_eq!(gpu.read_blocking(&values)?, [[1.0; 2], [0.0; 2], [2.0; 2]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pairs<'a, A: Operand<'a, K>, B: Operand<'a, V>>(
        &'a self,
        keys: A,
        values: B,
    ) -> Sort<'a, A::Element, B::Element> {
        self.sort(
            keys,
            Payload::Values {
                values: values.into_slice(),
                value: self.value,
                words: self.value_words,
            },
        )
    }

    /// Writes the indices that would sort `keys`: `indices[0]` is the index of the lowest key, and so on.
    ///
    /// The indices are `u32` or [`i64`](Sort::i64_indices). With rows or segments they still count from the start of
    /// `keys`, unless you ask for them [in their line](Sort::indices_in_line). The keys are left as they are, unless
    /// the sort has an [`output`](Sort::output), which may be `keys` itself.
    pub fn argsort<'a, A: Operand<'a, K>, I: Indices<'a>>(
        &'a self,
        keys: A,
        indices: I,
    ) -> Sort<'a, A::Element> {
        let sort = self.sort(keys, Payload::Indices(indices.into_slice()));
        if I::WORDS == 2 { sort.i64_indices() } else { sort }
    }

    /// Sorts interleaved records, each of which is a `K` directly followed by a `V`. Any padding in your struct counts
    /// as part of `V`. The key must have 32 or 64 bits.
    ///
    /// ```
    /// use upsweep_radix_sort::{Error, Gpu, Sorter};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let entries = gpu.upload(&[[9u32, 100], [4, 200]])?;
    /// gpu.run(&Sorter::<u32, u32>::new(&gpu)?.records(&entries).plan()?);
    /// assert_eq!(gpu.read_blocking(&entries)?, [[4, 200], [9, 100]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn records<'a, A: IntoSlice<'a>>(&'a self, records: A) -> Sort<'a, A::Element> {
        const {
            // A slice's elements have no size.
            let size = size_of::<A::Element>();
            assert!(
                size == 0 || size == size_of::<K>() + size_of::<V>(),
                "a record must be a `K` and a `V`"
            );
        }
        self.sort(records, Payload::Interleaved { words: self.value_words })
    }

    fn sort<'a, A: IntoSlice<'a>, B: Copy>(
        &'a self,
        keys: A,
        payload: Payload<'a>,
    ) -> Sort<'a, A::Element, B> {
        Sort::new(&self.context, self.run, Order::of_format(self.key), keys.into_slice(), payload)
    }

    /// Moves values of type `V` into the order that an [`argsort`](Self::argsort) has found, by setting `output[i]` to
    /// `values[indices[i]]`. A [`Gatherer`](crate::Gatherer) does the same without a sorter, and also for values that
    /// are not whole words.
    pub fn gather<'a>(
        &'a self,
        values: impl Operand<'a, V>,
        indices: impl Operand<'a, u32>,
        output: impl Operand<'a, V>,
    ) -> Gather<'a> {
        Gather::new(
            &self.context,
            4 * self.value_words,
            [values.into_slice(), indices.into_slice(), output.into_slice()],
        )
    }

    /// Finds where each key's run lies in `keys`, which must be unsigned and in ascending order. It sets `ranges[k]`,
    /// a `[u32; 2]`, to the start and the end of the run of the key `k`.
    pub fn key_ranges<'a>(
        &'a self,
        keys: impl Operand<'a, K>,
        ranges: impl Operand<'a, [u32; 2]>,
    ) -> KeyRanges<'a> {
        KeyRanges::new(&self.context, Order::of::<K>(), keys.into_slice(), ranges.into_slice())
    }
}
