//! Stable merges: [`Merger`], its builder [`Merge`], and the job that dispatches the two kernels.
//! `shaders/search/merge.wgsl` explains the algorithm.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::search as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Common, ElementType, Job, OutputCount, Planner, Profile, Range, Shape, Variant,
    profile_of,
};
use upsweep_kernels::{Context, Count, Error, Operand, Slice, params, plan_methods};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::counts::Counts;
use crate::tuning::SearchTuning;

/// The most words in a value. A thread copies values word by word, and lavapipe silently leaves all loops once a
/// thread has run 65,535 iterations.
const MAX_VALUE_WORDS: u32 = 1024;
/// Several workgroups share a tile only if each gets this many words for every key, since each merges all the keys.
const LEAST_SHARE_WORDS: u32 = 4;

/// Merges sorted keys of type `K`, optionally with values of type `V`. `V` may be any `Pod` whose size is a
/// multiple of 4 bytes, up to 4,096.
#[derive(Clone, Debug)]
pub struct Merger<K, V = u32> {
    context: Context,
    /// The size of `V` in words.
    value_words: u32,
    types: PhantomData<fn(K, V)>,
}

/// Makes a merger as [`Merger::new`] does, but for a type of value that is known only at run time, as in
/// JavaScript.
pub fn merger<K, V>(context: Context, values: ElementType) -> Result<Merger<K, V>, Error> {
    let value_words = values.words("V")?;
    profile_of(&context).check()?;
    if value_words > MAX_VALUE_WORDS {
        let reason = format!(
            "a value has more than {} bytes: merge indices instead, and gather the values by them",
            4 * MAX_VALUE_WORDS
        );
        return Err(Error::InvalidArgument { argument: "V", reason });
    }
    Ok(Merger { context, value_words, types: PhantomData })
}

impl<K: Key, V: Pod> Merger<K, V> {
    /// Makes a merger for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if the size of `V` is not a multiple of 4 bytes up to 4,096, and with
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        merger(context.into(), ElementType::of::<V>())
    }

    /// Merges the sorted keys of `a` and `b` into `output`. Among equal keys, those of `a` come first. Every key
    /// keeps its own bits.
    pub fn keys<'a>(
        &'a self,
        a: impl Operand<'a, K>,
        b: impl Operand<'a, K>,
        output: impl Operand<'a, K>,
    ) -> Merge<'a> {
        Merge {
            context: &self.context,
            order: Order::of::<K>(),
            keys: [a.into_slice(), b.into_slice(), output.into_slice()],
            values: None,
            b_count: None,
            common: Common::default(),
        }
    }

    /// Merges two sorted arrays of keys with their values. Each argument is a pair of keys and values. Among equal
    /// keys, those of `a` come first.
    ///
    /// ```
    /// use upsweep_search::{Error, Gpu, Merger};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (a, a_ids) = (gpu.upload(&[1i32, 5])?, gpu.upload(&[10u32, 11])?);
    /// let (b, b_ids) = (gpu.upload(&[1i32, 2])?, gpu.upload(&[20u32, 21])?);
    /// let (keys, ids) = (gpu.zeros::<i32>(4)?, gpu.zeros::<u32>(4)?);
    ///
    /// let merger = Merger::<i32, u32>::new(&gpu)?;
    /// let merge =
    ///     merger.pairs((&a, &a_ids), (&b, &b_ids), (&keys, &ids));
    /// gpu.run(&merge.plan()?);
    /// assert_eq!(gpu.read_blocking(&keys)?, [1, 1, 2, 5]);
    /// assert_eq!(gpu.read_blocking(&ids)?, [10, 20, 21, 11]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pairs<'a>(
        &'a self,
        a: (impl Operand<'a, K>, impl Operand<'a, V>),
        b: (impl Operand<'a, K>, impl Operand<'a, V>),
        output: (impl Operand<'a, K>, impl Operand<'a, V>),
    ) -> Merge<'a> {
        let values =
            Some(([a.1.into_slice(), b.1.into_slice(), output.1.into_slice()], self.value_words));
        Merge { values, ..self.keys(a.0, b.0, output.0) }
    }
}

/// The builder of a merge, from [`Merger::keys`] or [`Merger::pairs`].
///
/// Both inputs must be in the order in which a sort with the same options leaves them. If they are not, the
/// elements of the output are unspecified.
///
/// Scratch is under 1% of the output. Each array must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Merge<'a> {
    context: &'a Context,
    order: Order,
    /// The keys of `a`, of `b` and of the output.
    keys: [Slice<'a>; 3],
    /// The values of `a`, of `b` and of the output, and the words in one value.
    values: Option<([Slice<'a>; 3], u32)>,
    b_count: Option<Count<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Merge<'a>);

impl<'a> Merge<'a> {
    /// Takes both inputs as sorted with the highest key first, and writes the output in that order too.
    pub fn descending(self) -> Self {
        Self { order: self.order.descending(), ..self }
    }

    /// Takes floats in numeric order, which is the default: -0 equals +0, and every NaN is the highest key,
    /// whatever its sign.
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Takes floats in the order of [`f32::total_cmp`]: -0 comes before +0, and a NaN is the lowest or the
    /// highest key by its sign.
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    /// Takes only the first `count` elements of `b`. The count is a number or a `u32` on the GPU, and is clamped to
    /// the length of `b`.
    pub fn b_count(self, count: impl Into<Count<'a>>) -> Self {
        Self { b_count: Some(count.into()), ..self }
    }

    plan_methods! {
        /// The input here is `a`, and [`b_count`](Self::b_count) limits `b`. The merge writes as many elements as
        /// the two counts add up to, and leaves the rest of the output as it is.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep merge");
        let inputs =
            |side: usize| [self.keys[side], self.values.map_or(self.keys, |it| it.0)[side]];
        let a = planner.count(self.common.count, "a", &inputs(0))?;
        let b = planner.count_called("b_count", self.b_count, "b", &inputs(1))?;
        let merged = OutputCount::sum(a, b);
        let (counts, a, b) = (Counts::new(a, b), u64::from(a.limit), u64::from(b.limit));
        let size = self.order.format.bytes();
        let mut ranges = MergeParams {
            a: planner.input("a", self.keys[0], size, a)?,
            b: planner.input("b", self.keys[1], size, b)?,
            output: planner.output("output", self.keys[2], size, a + b)?,
            ..Default::default()
        };
        if let Some((values, words)) = self.values {
            let size = 4 * u64::from(words);
            ranges.a_values = planner.input("a_values", values[0], size, a)?;
            ranges.b_values = planner.input("b_values", values[1], size, b)?;
            ranges.output_values = planner.output("output_values", values[2], size, a + b)?;
        }
        planner.set_count(&[ranges.output, ranges.output_values], merged);
        let value_words = self.values.map_or(0, |(_, words)| words);
        planner.run(MergeJob { order: &self.order, value_words, counts, ranges })?;
        Ok(planner)
    }
}

params! {
    /// The parameters of `merge.wgsl`.
    struct MergeParams {
        a: Range,
        b: Range,
        output: Range,
        a_values: Range,
        b_values: Range,
        output_values: Range,
        /// The splits at the tiles' boundaries, as the merge reads them.
        splits: Range,
        /// The memory of `splits` again, as the kernel that finds them writes it.
        new_splits: Range,
        /// The number of tiles in the output, if both counts are at their limits.
        tiles: u32,
        /// The number of pieces into which the copying of one tile's values is cut.
        shares: u32,
        /// The number of workgroups that merge.
        workgroups: u32,
    }
}

/// Returns the tile for this size of key. A thread's items are consecutive in workgroup memory, so an odd number of
/// them spreads the threads over the memory banks.
fn tile(order: &Order, profile: &Profile) -> Shape {
    let tile = profile.tuning::<SearchTuning>().merge;
    Shape { items: (tile.items / order.format.words()) | 1, ..tile }
}

/// Returns the kernel that finds the splits, and the kernel that merges the tiles.
pub(crate) fn kernels(order: &Order, value_words: u32, profile: &Profile) -> [Variant; 2] {
    let [split, merge] = ["ups_split_merge", "ups_merge_tiles"].map(|entry| {
        let variant = order.variant(wgsl::MERGE, entry).shape(tile(order, profile));
        // Both kernels are safe without runtime checks, even for unsorted keys. They use no subgroups, and every
        // integer divisor is a non-zero constant or `shares`, which is at least 1. The search for a split clamps its
        // probes to a range that is valid for both arrays and that shrinks in every step, and all other loops are
        // bounded by the tile or by the counts. A tile's number is clamped to the table of splits. The merge clamps
        // each tile's spans, so that splits that go backwards still stay inside the arrays. The stage has spare words
        // for the reads past a tile's end, and a slot is clamped to the tile before it selects a key or a value.
        variant.params::<Counts>().params::<MergeParams>().unchecked(profile)
    });
    [split, merge.specialize("UPS_MERGED_VALUE_WORDS", value_words)]
}

/// A merge with its operands checked.
struct MergeJob<'a> {
    order: &'a Order,
    value_words: u32,
    counts: Counts,
    ranges: MergeParams,
}

impl Job for MergeJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { order, value_words, counts, ranges } = self;
        let tile = tile(order, planner.profile());
        let tiles = workgroups((counts.count.limit + counts.second_limit).into(), tile.tile())?;
        if tiles == 0 {
            return Ok(());
        }
        let splits = planner.scratch(2 * u64::from(tiles + 1));
        let most_workgroups = planner.profile().tuning::<SearchTuning>().merge_workgroups;
        let shares = (value_words / LEAST_SHARE_WORDS).min(most_workgroups / tiles).max(1);
        let workgroups = (tiles * shares).min(most_workgroups);
        let params =
            MergeParams { splits, new_splits: splits, tiles, shares, workgroups, ..ranges };
        let arguments = Arguments::from(&order.ordinal_params()).with(&counts).with(&params);
        let [split, merge] = kernels(order, value_words, planner.profile());
        planner.dispatch(split, (tiles + 1).div_ceil(tile.threads), arguments.clone())?;
        planner.dispatch(merge, workgroups, arguments)
    }
}
