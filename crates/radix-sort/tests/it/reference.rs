//! A sort described as data, its reference, and the comparison with the GPU.

use std::fmt::Debug;
use std::ops::Range;

use bytemuck::{cast_slice, pod_collect_to_vec};
use upsweep_kernels::internal::shape;
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_radix_sort::{Count, Key, Sort, Sorter};
use upsweep_testkit::{Gpu, Maybe, Number, Ordered, assert_same, random_words, run_on_garbage};

pub(crate) trait TestKey: Key + Number {
    /// Returns the unsigned integer that orders as the key does.
    fn rank(self) -> u64;
}

macro_rules! test_keys {
    ($($ty:ty: $rank:expr;)*) => {$(
        impl TestKey for $ty {
            fn rank(self) -> u64 {
                $rank(self)
            }
        }
    )*};
}

test_keys! {
    u32: u64::from;
    u64: u64::from;
    i32: |key: i32| u64::from(key.abs_diff(i32::MIN));
    i64: |key: i64| key.abs_diff(i64::MIN);
    f32: |key: f32| u64::from(if key.is_sign_negative() { !key.to_bits() } else { key.to_bits() + (1 << 31) });
    f64: |key: f64| if key.is_sign_negative() { !key.to_bits() } else { key.to_bits() + (1 << 63) };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Mode {
    Keys,
    #[default]
    Pairs,
    Argsort,
    Records,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) mode: Mode,
    pub(crate) descending: bool,
    /// Whether floats are left in their default order. Random bits include NaNs, which in that order rule
    /// out some routes, so most tests ask for the total order.
    pub(crate) numeric: bool,
    pub(crate) bits: Option<Range<u32>>,
    pub(crate) key_output: bool,
    pub(crate) value_output: bool,
    pub(crate) count: Option<u32>,
    pub(crate) count_on_gpu: bool,
    pub(crate) rows: Option<usize>,
    pub(crate) offsets: Option<Vec<u32>>,
    pub(crate) ranges: Option<Vec<[u32; 2]>>,
    /// Whether the ranges are given as an array of starts and one of ends.
    pub(crate) ends_apart: bool,
    /// Whether even a few workgroups that only the GPU can count are dispatched indirectly.
    pub(crate) indirect: bool,
}

/// Returns the same device with small tiles, so that short inputs take many of them.
pub(crate) fn with_small_tiles(gpu: &Gpu) -> Gpu {
    let tile = shape(128, 2);
    let gpu = gpu.with_tuning(|tuning: &mut SortTuning| {
        [tuning.sort, tuning.sort_narrow, tuning.numeric_pairs] = [tile; 3];
        (tuning.sort_wide_from, tuning.numeric_unordered_from) = (u32::MAX, 0);
        tuning.few_rows_up_to = 60;
        (tuning.sort_local, tuning.direct_pass_from) = (shape(64, 2), 0);
        (tuning.histogram.items, tuning.histogram_workgroups) = (2, 5);
    });
    gpu.with_tuning(|it: &mut BucketTuning| [it.top_digit_sort, it.sampled_keys] = [tile; 2])
}

/// Returns random keys in which only the bits of `mask` vary.
pub(crate) fn keys<K: Key>(seed: u64, len: usize, mask: u64) -> Vec<K> {
    let words = size_of::<K>() / 4;
    let (random, fixed) = (random_words(seed, len * words), random_words(!seed, 2));
    let mix =
        |(i, word): (usize, &u32)| fixed[i % words] ^ (word & (mask >> (32 * (i % words))) as u32);
    pod_collect_to_vec(&random.iter().enumerate().map(mix).collect::<Vec<_>>())
}

/// Returns each position that the sort writes, with the index of the element that belongs there.
fn permutation<K: TestKey>(keys: &[K], options: &Options) -> Vec<(usize, usize)> {
    let live = keys.len().min(options.count.map_or(usize::MAX, |count| count as usize));
    let ranges: Vec<[u32; 2]> = match (&options.offsets, &options.ranges, options.rows) {
        (Some(offsets), ..) => offsets.windows(2).map(|pair| [pair[0], pair[1]]).collect(),
        (_, Some(ranges), _) => ranges.clone(),
        (.., Some(length)) => {
            let starts = (0..keys.len()).step_by(length);
            starts.map(|start| [start as u32, (start + length) as u32]).collect()
        }
        _ => vec![[0, u32::MAX]],
    };
    let compare = |&a: &usize, &b: &usize| match &options.bits {
        None => Ordered { descending: false, numeric: options.numeric }.compare(keys[a], keys[b]),
        Some(bits) => {
            let field = |key: K| (u128::from(key.rank()) % (1 << bits.end)) >> bits.start;
            field(keys[a]).cmp(&field(keys[b]))
        }
    };
    let sort_segment = |[start, end]: [u32; 2]| {
        let positions = live.min(start as usize)..live.min(end as usize);
        let mut order: Vec<_> = positions.clone().collect();
        order.sort_by(|a, b| if options.descending { compare(b, a) } else { compare(a, b) });
        positions.zip(order)
    };
    ranges.into_iter().flat_map(sort_segment).collect()
}

/// Sorts between guard words, on garbage scratch, with values of `V` words, and compares everything.
#[track_caller]
pub(crate) fn check<K: TestKey, const V: usize>(gpu: &Gpu, keys: &[K], options: &Options) {
    let (len, mode) = (keys.len(), options.mode);
    let gpu = &gpu.with_tuning(|tuning: &mut SortTuning| {
        tuning.indirect_from *= u32::from(!options.indirect);
    });
    let what = format!(
        "{gpu}, {len} of {}, {:?}",
        std::any::type_name::<K>(),
        Options { offsets: None, ranges: None, ..options.clone() }
    );
    let mut values = random_words(1, len * V);
    let mut elements: Vec<u32> = cast_slice(keys).to_vec();
    match mode {
        Mode::Records => {
            let records = elements.chunks(size_of::<K>() / 4).zip(values.chunks(V));
            elements = records.flat_map(|(key, value)| [key, value].concat()).collect();
        }
        Mode::Argsort => values.truncate(len),
        _ => {}
    }
    // The four arrays are the keys or records, the values or indices, and an output for each.
    let before = [
        elements.clone(),
        values.clone(),
        random_words(2, elements.len()),
        random_words(3, values.len()),
    ];
    let arrays = before.each_ref().map(|words| gpu.guarded(words));
    let slice = |i: usize| arrays[i].slice_of(len);
    let count = gpu.guarded(&[options.count.unwrap_or(0)]);
    let offsets = options.offsets.as_deref().map(|offsets| gpu.guarded(offsets));
    let ranges = options.ranges.as_deref().map(|ranges| {
        let side = |side: usize| gpu.guarded(&ranges.iter().map(|it| it[side]).collect::<Vec<_>>());
        (gpu.guarded(ranges), side(0), side(1))
    });

    let sorter = Sorter::<K, [u32; V]>::new(&gpu.context).unwrap();
    let sort = match mode {
        Mode::Keys => sorter.keys(slice(0)),
        Mode::Pairs => sorter.pairs(slice(0), slice(1)),
        Mode::Argsort => sorter.argsort(slice(0), slice(1)),
        Mode::Records => sorter.records(slice(0)),
    };
    // An argsort has no value output, so there that switch sorts the keys in place.
    let key_target = match (options.key_output, mode) {
        (true, _) => Some(2),
        (false, Mode::Argsort) => options.value_output.then_some(0),
        (false, _) => Some(0),
    };
    let value_target = if options.value_output && mode == Mode::Pairs { 3 } else { 1 };
    let output = key_target.filter(|&target| target != 0 || mode == Mode::Argsort);
    let live = |live| if options.count_on_gpu { count.count() } else { Count::fixed(live) };
    let sort = sort
        .maybe(output.map(slice), Sort::output)
        .when(value_target == 3, |sort| sort.output_values(slice(3)))
        .when(options.descending, Sort::descending)
        .when(!options.numeric, Sort::total_order)
        .maybe(options.bits.clone(), Sort::bits)
        .maybe(options.count.map(live), Sort::count)
        .maybe(options.rows, Sort::rows)
        .maybe(offsets.as_ref().map(|offsets| offsets.slice()), Sort::segments)
        .maybe(ranges.as_ref(), |sort, (ranges, starts, ends)| match options.ends_apart {
            true => sort.starts_and_ends(starts.slice(), ends.slice()),
            false => sort.ranges(ranges.slice()),
        });
    run_on_garbage!(gpu, sort).unwrap();

    let mut expected = before.clone();
    for (position, origin) in permutation(keys, options) {
        let mut place = |source: usize, target: usize| {
            let words = before[source].len() / len;
            expected[target][position * words..][..words]
                .copy_from_slice(&before[source][origin * words..][..words]);
        };
        key_target.into_iter().for_each(|target| place(0, target));
        match mode {
            Mode::Pairs => place(1, value_target),
            Mode::Argsort => expected[1][position] = origin as u32,
            _ => {}
        }
    }
    for (index, (array, expected)) in arrays.iter().zip(&expected).enumerate() {
        assert_same(&array.read(), expected, format!("array {index}, {what}"));
    }
}
