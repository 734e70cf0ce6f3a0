//! Stable merges.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::search as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Common, ElementType, Job, Planner, Profile, Range, Shape, Variant, profile_of,
};
use upsweep_kernels::{Context, Count, Error, Slice, params, plan_methods};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::counts::Counts;
use crate::tuning::SearchTuning;

/// A thread moves a value word by word, and lavapipe bounds the turns of its loops.
const MAX_VALUE_WORDS: u32 = 1024;

/// Merges sorted keys of type `K`, with values of type `V`: any `Pod` whose size is a multiple of 4 bytes,
/// up to 4,096.
#[derive(Clone, Debug)]
pub struct Merger<K, V = u32> {
    context: Context,
    value_words: u32,
    types: PhantomData<fn(K, V)>,
}

/// As [`Merger::new`], with `values` in place of `V`.
pub fn merger<K, V>(context: Context, values: ElementType) -> Result<Merger<K, V>, Error> {
    let value_words = values.words("V")?;
    profile_of(&context).check()?;
    if value_words > MAX_VALUE_WORDS {
        let reason =
            format!("it has over {} bytes: merge indices, and gather", 4 * MAX_VALUE_WORDS);
        return Err(Error::InvalidArgument { argument: "V", reason });
    }
    Ok(Merger { context, value_words, types: PhantomData })
}

impl<K: Key, V: Pod> Merger<K, V> {
    /// A merger on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `V` has another size, or [`Error::Limit`] if the device is below
    /// wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        merger(context.into(), ElementType::of::<V>())
    }

    /// Writes the keys of `a` and `b` to `output` in order. Of equal keys, those of `a` come first. Every key
    /// keeps its own bits.
    pub fn keys<'a>(&'a self, a: Slice<'a>, b: Slice<'a>, output: Slice<'a>) -> Merge<'a> {
        Merge {
            context: &self.context,
            order: Order::of::<K>(),
            keys: [a, b, output],
            values: None,
            b_count: None,
            common: Common::default(),
        }
    }

    /// The same, where each argument is keys and their values.
    ///
    /// ```
    /// # use upsweep_search::{Merger, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (a, a_ids) = (gpu.buffer(&[1, 5]), gpu.buffer(&[10u32, 11]));
    /// let (b, b_ids) = (gpu.buffer(&[1, 2]), gpu.buffer(&[20u32, 21]));
    /// let (keys, ids) = (gpu.buffer(&[0; 4]), gpu.buffer(&[0u32; 4]));
    /// let pair = |keys, values, len: u32| (Slice::new(keys, len), Slice::new(values, len));
    /// let merger = Merger::<i32>::new(&gpu.device)?;
    /// gpu.run(&merger.pairs(pair(&a, &a_ids, 2), pair(&b, &b_ids, 2), pair(&keys, &ids, 4)).plan()?);
    /// assert_eq!(gpu.read::<u32>(&ids), [10, 20, 21, 11]);
    /// # Ok::<(), upsweep_search::Error>(())
    /// ```
    pub fn pairs<'a>(
        &'a self,
        a: (Slice<'a>, Slice<'a>),
        b: (Slice<'a>, Slice<'a>),
        output: (Slice<'a>, Slice<'a>),
    ) -> Merge<'a> {
        let values = Some(([a.1, b.1, output.1], self.value_words));
        Merge { values, ..self.keys(a.0, b.0, output.0) }
    }
}

/// A merge being described; see [`Merger`].
///
/// Both inputs are as a sort with the same options leaves them. If they are not, the output's elements are
/// unspecified. [`count`](Self::count) counts those of `a`. Scratch is under 1% of the output. Each array
/// must fit one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Merge<'a> {
    context: &'a Context,
    order: Order,
    keys: [Slice<'a>; 3],
    values: Option<([Slice<'a>; 3], u32)>,
    b_count: Option<Count<'a>>,
    common: Common<'a>,
}

impl<'a> Merge<'a> {
    /// For keys that have the highest first.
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

    /// Takes only the first `count` elements of `b`.
    pub fn b_count(self, count: impl Into<Count<'a>>) -> Self {
        Self { b_count: Some(count.into()), ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep merge");
        let a = planner.count(self.common.count, "a", self.keys[0].len())?;
        let b = planner.count_called("b_count", self.b_count, "b", self.keys[1].len())?;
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
        let value_words = self.values.map_or(0, |(_, words)| words);
        planner.run(MergeJob { order: &self.order, value_words, counts, ranges })?;
        Ok(planner)
    }
}

params! {
    struct MergeParams {
        a: Range,
        b: Range,
        output: Range,
        a_values: Range,
        b_values: Range,
        output_values: Range,
        /// They are read by the first name, and written by the second.
        splits: Range,
        new_splits: Range,
        tiles: u32,
    }
}

fn tile(order: &Order, profile: &Profile) -> Shape {
    let tile = profile.tuning::<SearchTuning>().merge;
    Shape { items: (tile.items / order.format.words()) | 1, ..tile }
}

/// The one that finds the splits, and the one that merges.
pub(crate) fn kernels(order: &Order, value_words: u32, profile: &Profile) -> [Variant; 2] {
    let [split, merge] = ["ups_split_merge", "ups_merge_tiles"].map(|entry| {
        let variant = order.variant(wgsl::MERGE, entry).shape(tile(order, profile));
        variant.params::<Counts>().params::<MergeParams>().unchecked(profile)
    });
    [split, merge.specialize("UPS_MOVED_WORDS", value_words)]
}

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
        let params = MergeParams { splits, new_splits: splits, tiles, ..ranges };
        let arguments = Arguments::from(&order.ordinal_params()).with(&counts).with(&params);
        let [split, merge] = kernels(order, value_words, planner.profile());
        planner.dispatch(split, (tiles + 1).div_ceil(tile.threads), arguments.clone())?;
        planner.dispatch(merge, tiles, arguments)
    }
}
