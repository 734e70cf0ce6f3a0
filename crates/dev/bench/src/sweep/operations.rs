//! The sweep's table: for each operation, a list of shapes that starts with the ordinary one, and the functions that
//! make such a shape through the public API. A shape that needs more elements than the sweep has is left out.

use bytemuck::Pod;
use upsweep_histogram::{Binner, Bins, Value};
use upsweep_kernels::{Bf16, F16, Slice};
use upsweep_radix_sort::{Gatherer, Key, Sorter};
use upsweep_scan::{Compactor, Expander, Extremes, Number, Op, Point, Scanner};
use upsweep_scatter_nd::{Element, Reduction, Scatterer, Tensor};
use upsweep_search::{Merger, Searcher};
use upsweep_top_k::{Logit, Sampler, Sampling, TopK};
use upsweep_transform::Transformer;

use super::data::Data;
use super::shape::Cut::{self, Axis, Columns, Live, Only, Rows, Segments, Whole};
use super::shape::{On, Shape, finish};

/// An operation's name, and a function that lists its shapes.
pub(super) type Operation = (&'static str, fn() -> Vec<Shape>);

/// Lists shapes. Each entry is a call, which is repeated for each type in its angle brackets and for every combination
/// of the values in its arguments' lists.
macro_rules! shapes {
    ($($make:ident<$($type:ty),+> $lists:tt;)+) => {|| {
        let mut all = Vec::new();
        $($(shapes!(@call all, $make::<$type>, [], $lists);)+)+
        all
    }};
    (@call $all:ident, $make:expr, [$($value:ident)*], ()) => { $all.push($make($($value),*)) };
    (@call $all:ident, $make:expr, [$($value:ident)*], ($list:expr $(, $rest:expr)*)) => {
        for value in $list {
            shapes!(@call $all, $make, [$($value)* value], ($($rest),*));
        }
    };
}

/// Elements of 2 to 64 words.
type W2 = [u32; 2];
type W3 = [u32; 3];
type W4 = [u32; 4];
type W8 = [u32; 8];
type W16 = [u32; 16];
type W32 = [u32; 32];
type W64 = [u32; 64];

/// The cuts that the less usual types are tried on: one for each of the main kinds of kernel.
const FEW_CUTS: [Cut; 4] = [Whole, Rows(33), Rows(4097), Columns(1024)];
/// The mean lengths of segments and of runs.
const MEANS: [u64; 10] = [1, 2, 4, 16, 64, 256, 1024, 4096, 1 << 16, 1 << 20];
const LIVE: [Cut; 4] = [Only(1000), Live(1000), Only(1 << 16), Live(1 << 16)];
const WIDTHS: [u64; 12] = [2, 3, 4, 5, 8, 17, 32, 33, 256, 1025, 4096, 65537];

#[rustfmt::skip]
pub(super) const OPERATIONS: [Operation; 24] = [
    ("scan", shapes! {
        scan<u32>(every_cut(), [Op::Sum]);
        scan<f32, f64, u64, F16, Bf16>(FEW_CUTS, [Op::Sum]);
        scan<f32, f64, u64>([Whole], [Op::Max, Op::Product]);
        custom<W2, W3, W4, W8, W16, W32>([Whole, Rows(33)], [true]);
    }),
    ("reduce", shapes! {
        reduce<u32>(every_cut(), [Op::Sum]);
        reduce<f32, f64, u64, F16, Bf16>(FEW_CUTS, [Op::Sum]);
        reduce<f32, f64, u64>([Whole], [Op::Max, Op::Product]);
        custom<W2, W3, W4, W8, W16, W32>([Whole, Rows(33)], [false]);
    }),
    ("extremes", shapes! {
        argmax<f32>(every_cut());
        argmax<u64, f64, F16>(FEW_CUTS);
        min_max<f32, f64, F16, [f32; 3]>(FEW_CUTS);
    }),
    ("select", shapes! {
        select<u32>([Whole], [500, 1, 30, 1000], [false]);
        select<u32>(LIVE, [500], [false]);
        select<u8, F16, W2, W3, W4, W8, W16, W64>([Whole], [500], [false]);
    }),
    ("partition", shapes! {
        select<u32>([Whole], [500, 1, 1000], [true]);
        select<u32>(LIVE, [500], [true]);
        select<u8, F16, W2, W3, W4, W16, W64>([Whole], [500], [true]);
    }),
    ("unique", shapes! {
        unique<u32>([Whole], [30].into_iter().chain(MEANS));
        unique<u32>(LIVE, [30]);
        unique<f32, f64, W2, W3, W4, W16, W64>([Whole], [1, 30]);
    }),
    ("scan_by_key", shapes! {
        scan_by_key<u32>([Whole], [30].into_iter().chain(MEANS));
        scan_by_key<u32>(LIVE, [30]);
        scan_by_key<u64, W4, W16>([Whole], [30]);
    }),
    ("reduce_by_key", shapes! {
        reduce_by_key<u32>([Whole], [30].into_iter().chain(MEANS));
        reduce_by_key<u32>(LIVE, [30]);
        reduce_by_key<f32, f64, u64>([Whole], [1, 30]);
    }),
    ("expand", shapes! {
        expand<u32>([Whole], [4, 1, 2, 16, 256, 4096, 1 << 20]);
        expand<u32>(LIVE, [1]);
    }),
    ("sort", shapes! {
        sort<u32>(every_cut());
        sort<f32>(rows());
        sort<f32, f64, u64, u8, u16, F16>([Whole, Segments(30), Columns(1024)]);
        sort<f64, u64, u8, u16, F16>([33, 1025, 4097].map(Rows));
    }),
    ("sort_pairs", shapes! {
        sort_pairs<u32, W2, W3, W4, W8, W16, W64>([Whole, Rows(33), Rows(4097), Segments(30)]);
        sort_pairs<u32>(LIVE);
    }),
    ("argsort", shapes! {
        argsort<f32>(every_cut());
        argsort<u32, f64, u8, F16>(FEW_CUTS);
    }),
    ("gather", shapes! {
        gather<u32, u8, F16, [u8; 3], W2, W3, W4, W8, W16, W64>([Whole]);
        gather<u32>(LIVE);
    }),
    ("transform", shapes! {
        transform<u32, u8, u16, W2, W3, W4, W8, W16, W32, W64>([Whole]);
        transform<u32>(LIVE);
    }),
    ("key_ranges", shapes! {
        key_ranges<u32>([Whole], [30].into_iter().chain(MEANS), [1]);
        key_ranges<u32>([Whole], [1024, 1 << 20], [1024]);
        key_ranges<u32>(LIVE, [30], [1]);
    }),
    ("top_k", shapes! {
        top_k<f32>([Whole], [50, 1, 8, 256, 257, 1024, 1025, 2049, 4097, 1 << 16, 1 << 20]);
        top_k<f32>(rows(), [1, 8, 100, 2048]);
        top_k<f32>(axes().chain(LIVE), [2]);
        top_k<u32, f64, u8, F16>(FEW_CUTS, [8]);
    }),
    ("median", shapes! {
        median<f32>([Whole].into_iter().chain(rows()).chain(axes()).chain(LIVE));
        median<u32, f64, u8, F16>(FEW_CUTS);
    }),
    ("quantiles", shapes! {
        quantiles<f32>([Whole, Rows(32), Rows(256), Rows(1024), Rows(1025), Rows(8193), Rows(1 << 17)], [1, 3, 9, 99]);
        quantiles<f32>([Whole], [999]);
        quantiles<f64, F16>([Whole, Rows(1025)], [9]);
    }),
    ("sample", shapes! {
        sample<f32>([Rows(1 << 17), Rows(151_936)], FILTERS);
        sample<f32>(rows().filter(|&cut| matches!(cut, Rows(..=MOST_LOGITS))), [FILTERS[0]]);
        sample<f32>([Rows(24), Rows(1000), Only(151_936)], FILTERS);
        sample<F16, Bf16>([Rows(256), Rows(1 << 17)], [FILTERS[0]]);
    }),
    ("histogram", shapes! {
        histogram<u32>([Whole], [256, 1, 2, 16, 257, 1024, 4096, 4097, 8193, 16_385, 1 << 16, 1 << 20, 1 << 24], [1]);
        histogram<u32>(rows().chain(LIVE), [16, 256], [1]);
        histogram<u8>([Whole], [256], [1, 2, 3, 4, 5, 8, 16, 17, 64, 256]);
        histogram<u16>([Whole], [1 << 16], [1, 3]);
        histogram_of_floats<f32, f64>([16, 256, 4097, 1 << 16], ["even", "edges", "even and weighted"]);
        histogram_of_floats<F16, Bf16>([256], ["even", "edges"]);
        histogram_from_data<f32, f64, F16, u8, i32, i64>([256, 4097]);
    }),
    ("search", shapes! {
        search<u32>([Whole], [1, 16, 4096, 1 << 20], [1]);
        search<u32>([Whole], [1], [16, 4096]);
        search<u32>(LIVE, [1], [1]);
        search<f32, f64, u64, F16>([Whole], [1], [1]);
    }),
    ("merge", shapes! {
        merge<u32>([2, 16, 4096, 1 << 20]);
        merge<f32, f64, u64, F16>([2]);
        merge_pairs<u32, W2, W3, W4, W16, W64>();
    }),
    ("gather_nd", shapes! {
        gather_nd<f32>([Whole].into_iter().chain(WIDTHS.map(Rows)).chain(LIVE));
        gather_nd<u8, F16, Bf16, f64>([Whole, Rows(3), Rows(256)]);
        elements<f32>(WIDTHS.map(Rows).into_iter().chain(axes()), [None]);
        elements<u8, F16, f64>([Rows(1024)], [None]);
    }),
    ("scatter_nd", shapes! {
        scatter<f32>([Whole], [None, Some(1), Some(16), Some(1024), Some(4097), Some(1 << 16)], [Reduction::Add], [""]);
        scatter<f32>(WIDTHS.map(Rows), [None, Some(16)], [Reduction::Add], [""]);
        scatter<f32>(LIVE, [None], [Reduction::Add], [""]);
        elements<f32>(WIDTHS.map(Rows).into_iter().chain(axes()), [Some(Reduction::Add)]);
        scatter<f32>([Whole, Rows(33)], [None, Some(16), Some(1024)], [Reduction::Add], [", ordered", ", repeatable"]);
        scatter<f32>([Whole], [None, Some(1024)], [Reduction::None, Reduction::Max], [""]);
        scatter<f32>([Whole], [None, Some(1024)], [Reduction::Mul, Reduction::Mean], [""]);
        scatter<F16, Bf16>([Whole, Rows(33)], [None, Some(1024)], [Reduction::Mean], [""]);
        scatter<u32, u8, F16, Bf16, i64, f64>(
            [Whole, Rows(33)], [None, Some(1024)], [Reduction::None, Reduction::Add], [""]
        );
    }),
];

/// Returns rows whose lengths are powers of two and their neighbours, which is where kernels and tiles change.
fn rows() -> impl Iterator<Item = Cut> {
    let short = (3..=13).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
    let long =
        [14, 15, 16, 18, 20, 22].into_iter().flat_map(|power| [1 << power, (1 << power) + 1]);
    (2..=5).chain(short).chain(long).map(Rows)
}

fn axes() -> impl Iterator<Item = Cut> {
    let middle = [2, 4, 33, 1025]
        .into_iter()
        .flat_map(|length| [2, 4, 33, 1024].map(|inner| Axis(length, inner)));
    middle.chain([2, 3, 16, 33, 1024, 1 << 16, 1 << 22].map(Columns))
}

fn every_cut() -> impl Iterator<Item = Cut> {
    [Whole].into_iter().chain(rows()).chain(axes()).chain(MEANS.map(Segments)).chain(LIVE)
}

fn words<T>() -> u64 {
    size_of::<T>() as u64 / 4
}

fn scan<T: Number>(cut: Cut, op: Op) -> Shape {
    Shape::new::<T>(format!(" {op:?}"), cut, move |on| {
        let scanner = Scanner::<T>::new(on.context, op)?;
        let scan = scanner.exclusive(on.numbers::<T>()).output(on.output::<T>(on.len));
        finish!(on, scan, rows, axis, segments)
    })
}

fn reduce<T: Number>(cut: Cut, op: Op) -> Shape {
    Shape::new::<T>(format!(" {op:?}"), cut, move |on| {
        let scanner = Scanner::<T>::new(on.context, op)?;
        let reduce = scanner.reduce(on.numbers::<T>(), on.output::<T>(on.lines()));
        finish!(on, reduce, rows, axis, segments)
    })
}

/// Scans or reduces arrays of words with a user's operator, which adds them word by word.
fn custom<T: Pod>(cut: Cut, scans: bool) -> Shape {
    let sums: Vec<_> = (0..words::<T>()).map(|word| format!("a[{word}] + b[{word}]")).collect();
    let wgsl = format!(
        "alias Sums = array<u32, {}>;
        fn identity() -> Sums {{ return Sums(); }}
        fn combine(a: Sums, b: Sums) -> Sums {{ return Sums({}); }}",
        sums.len(),
        sums.join(", ")
    );
    Shape::new::<T>(" by a user's operator", cut, move |on| {
        let (scanner, input) = (Scanner::<T>::with_operator(on.context, &wgsl)?, on.numbers::<T>());
        if scans {
            return finish!(on, scanner.exclusive(input).output(on.output::<T>(on.len)), rows);
        }
        finish!(on, scanner.reduce(input, on.output::<T>(on.lines())), rows)
    })
}

fn argmax<T: Number>(cut: Cut) -> Shape {
    Shape::new::<T>(" argmax", cut, |on| {
        let extremes = Extremes::<T>::new(on.context)?;
        let argmax = extremes.argmax(on.numbers::<T>(), on.output::<u32>(on.lines()));
        finish!(on, argmax, rows, axis, segments)
    })
}

fn min_max<T: Point>(cut: Cut) -> Shape {
    Shape::new::<T>(" min_max", cut, |on| {
        let extremes = Extremes::<T>::new(on.context)?;
        finish!(
            on,
            extremes.min_max(on.numbers::<T>(), on.output::<[T; 2]>(on.lines())),
            rows,
            axis
        )
    })
}

/// Selects or partitions by flags, of which `share` in a thousand are set.
fn select<T: Pod>(cut: Cut, share: u64, partitions: bool) -> Shape {
    Shape::new::<T>(format!(", {share} in 1000 kept"), cut, move |on| {
        let compactor = Compactor::<T>::new(on.context)?;
        let (input, flags) = (on.numbers::<T>(), on.input::<u32>(Data::Flags(share), on.len));
        let start = if partitions { Compactor::partition } else { Compactor::select };
        let output =
            on.output::<T>(if partitions { on.len } else { (on.len * share).div_ceil(1000) });
        finish!(on, start(&compactor, input, flags, output, on.output::<u32>(1)))
    })
    .element_size(size_of::<T>().max(4))
}

/// Returns an input of ascending keys in runs of about `mean`, and the most runs that it can have.
fn runs<'a, K>(on: &On<'a>, mean: u64) -> (Slice<'a>, u64) {
    (on.input::<K>(Data::Runs { mean, words: words::<K>() }, on.len), on.len / mean + 2)
}

fn unique<T: Pod>(cut: Cut, mean: u64) -> Shape {
    Shape::new::<T>(format!(", runs of about {mean}"), cut, move |on| {
        let (compactor, (keys, runs)) = (Compactor::<T>::new(on.context)?, runs::<T>(on, mean));
        finish!(on, compactor.unique(keys, on.output::<T>(runs), on.output::<u32>(1)))
    })
}

fn scan_by_key<K: Pod>(cut: Cut, mean: u64) -> Shape {
    Shape::new::<K>(format!(" keys, runs of about {mean}"), cut, move |on| {
        let (scanner, (keys, _)) = (Scanner::<u32>::new(on.context, Op::Sum)?, runs::<K>(on, mean));
        let scan = scanner.exclusive(on.numbers::<u32>()).output(on.output::<u32>(on.len));
        finish!(on, scan.by_key::<K>(keys))
    })
}

fn reduce_by_key<T: Number>(cut: Cut, mean: u64) -> Shape {
    Shape::new::<T>(format!(" values, runs of about {mean}"), cut, move |on| {
        let (scanner, (keys, runs)) =
            (Scanner::<T>::new(on.context, Op::Sum)?, runs::<u32>(on, mean));
        let reduce = scanner.reduce(on.numbers::<T>(), on.output::<T>(runs));
        finish!(on, reduce.by_key::<u32>(keys, on.output::<u32>(runs), on.output::<u32>(1)))
    })
}

/// Expands counts of about `mean`. The shape's elements are the outputs.
fn expand<T>(cut: Cut, mean: u64) -> Shape {
    Shape::new::<T>(format!(", counts of about {mean}"), cut, move |on| {
        let expander = Expander::new(on.context)?;
        let counts = on.input::<T>(Data::Below(2 * mean + 1), on.len / mean);
        let expansion = expander.expand(counts, on.output::<T>(on.len), on.output::<u32>(1));
        finish!(on, expansion.ranks(on.output::<T>(on.len)))
    })
    .shortest(mean)
}

fn sort<K: Key>(cut: Cut) -> Shape {
    Shape::new::<K>("", cut, |on| {
        let sorter = Sorter::<K>::new(on.context)?;
        let sort = sorter.keys(on.numbers::<K>()).output(on.output::<K>(on.len));
        finish!(on, sort, rows, axis, segments)
    })
}

/// Sorts values of type `V` by `u32` keys. The values have the fixed number of bytes.
fn sort_pairs<V: Pod>(cut: Cut) -> Shape {
    Shape::new::<V>(" values", cut, |on| {
        let sorter = Sorter::<u32, V>::new(on.context)?;
        let sort = sorter.pairs(on.numbers::<u32>(), on.numbers::<V>());
        let sort = sort.output(on.output::<u32>(on.len)).output_values(on.output::<V>(on.len));
        finish!(on, sort, rows, segments)
    })
}

fn argsort<K: Key>(cut: Cut) -> Shape {
    Shape::new::<K>("", cut, |on| {
        let sorter = Sorter::<K>::new(on.context)?;
        finish!(
            on,
            sorter.argsort(on.numbers::<K>(), on.output::<u32>(on.len)),
            rows,
            axis,
            segments
        )
    })
}

fn gather<V: Pod>(cut: Cut) -> Shape {
    Shape::new::<V>("", cut, |on| {
        let gatherer = Gatherer::<V>::new(on.context)?;
        let (values, indices) = (on.numbers::<V>(), on.input::<u32>(Data::Below(on.len), on.len));
        finish!(on, gatherer.gather(values, indices, on.output::<V>(on.len)))
    })
    .element_size(size_of::<V>().max(4))
}

/// Copies each element, through a function that takes it as words.
fn transform<T: Pod>(cut: Cut) -> Shape {
    Shape::new::<T>("", cut, |on| {
        let ty = format!("array<u32, {}>", size_of::<T>().div_ceil(4));
        let wgsl = format!("alias T = {ty}; fn transform(x: T) -> T {{ return x; }}");
        let copy = Transformer::<T, T>::new(on.context, &wgsl)?;
        finish!(on, copy.transform(on.numbers::<T>(), on.output::<T>(on.len)))
    })
}

/// Finds the ranges of runs of about `mean` keys. Only one range in `rarity` has any keys.
fn key_ranges<K: Key>(cut: Cut, mean: u64, rarity: u64) -> Shape {
    Shape::new::<K>(format!(", runs of about {mean}, 1 range in {rarity} used"), cut, move |on| {
        let (sorter, (keys, runs)) = (Sorter::<K>::new(on.context)?, runs::<K>(on, mean));
        finish!(on, sorter.key_ranges(keys, on.output::<W2>(runs * rarity)))
    })
}

fn top_k<K: Key>(cut: Cut, k: u64) -> Shape {
    Shape::new::<K>(format!(", k = {k}"), cut, move |on| {
        let (top_k, kept) = (TopK::<K>::new(on.context)?, k * on.lines());
        let largest =
            top_k.largest(on.numbers::<K>(), k, on.output::<K>(kept), on.output::<u32>(kept));
        finish!(on, largest, rows, axis)
    })
    .shortest(k)
}

fn median<K: Key>(cut: Cut) -> Shape {
    Shape::new::<K>("", cut, |on| {
        let top_k = TopK::<K>::new(on.context)?;
        finish!(on, top_k.median(on.numbers::<K>(), on.output::<K>(on.lines())), rows, axis)
    })
}

fn quantiles<K: Key>(cut: Cut, count: u64) -> Shape {
    let fractions: Vec<f64> = (1..=count).map(|rank| rank as f64 / (count + 1) as f64).collect();
    Shape::new::<K>(format!(", {count} quantiles"), cut, move |on| {
        let (top_k, keys) = (TopK::<K>::new(on.context)?, on.numbers::<K>());
        finish!(on, top_k.quantiles(keys, &fractions, on.output::<K>(count * on.lines())), rows)
    })
    .shortest(count)
}

/// The longest row that the sampler takes.
const MOST_LOGITS: u64 = 1 << 20;

/// A name, and a function that turns on some of the sampler's filters.
type Filters = (&'static str, fn(&mut Sampling));

/// The first of these filters is the ordinary one.
const FILTERS: [Filters; 4] = [
    ("top-p", |it| it.top_p = 0.9),
    ("no filter", |_| {}),
    ("top-k", |it| it.top_k = 50),
    ("all filters", |it| (it.top_k, it.top_p, it.min_p) = (50, 0.9, 0.05)),
];

fn sample<T: Logit>(cut: Cut, (name, set): Filters) -> Shape {
    let mut sampling = Sampling::default();
    set(&mut sampling);
    Shape::new::<T>(format!(", {name}"), cut, move |on| {
        let (sampler, logits, rows) =
            (Sampler::<T>::new(on.context)?, on.numbers::<T>(), on.lines());
        let settings = on.input::<Sampling>(Data::Repeated(bytemuck::cast(sampling)), rows);
        let randoms = on.input::<u32>(Data::numbers::<u32>(), rows);
        finish!(on, sampler.sample(logits, settings, randoms, on.output::<u32>(rows)), rows)
    })
    // In shorter rows the settings would outweigh the logits.
    .shortest(8)
}

/// Counts integers, each of which is the number of its bin. A type of under four bytes needs a bin for every value.
fn histogram<T: Value>(cut: Cut, bins: u64, channels: u64) -> Shape {
    Shape::new::<T>(format!(", {bins} bins, {channels} channels"), cut, move |on| {
        let binner = Binner::<T>::new(on.context)?;
        let data = if size_of::<T>() < 4 { Data::numbers::<T>() } else { Data::Below(bins) };
        let input = on.input::<T>(data, on.len / channels * channels);
        let counts = on.output::<u32>(bins * channels * on.lines());
        finish!(
            on,
            binner.histogram(input, Bins::ByValue(bins as u32), counts).channels(channels),
            rows
        )
    })
    .shortest(bins * channels)
}

fn histogram_of_floats<T: Value>(bins: u32, kind: &'static str) -> Shape {
    let edges: Vec<_> =
        (0..=bins).map(|edge| 8.0 * f64::from(edge) / f64::from(bins) - 4.0).collect();
    Shape::new::<T>(format!(", {bins} bins, {kind}"), Whole, move |on| {
        let (binner, input) = (Binner::<T>::new(on.context)?, on.numbers::<T>());
        let layout =
            if kind == "edges" { Bins::Edges(&edges) } else { Bins::Even(bins, -4.0..4.0) };
        let histogram = binner.histogram(input, layout, on.output::<u32>(bins.into()));
        let is_weighted = kind.ends_with("weighted");
        finish!(
            on,
            if is_weighted { histogram.weights::<f32>(on.numbers::<f32>()) } else { histogram }
        )
    })
}

fn histogram_from_data<T: Value>(bins: u32) -> Shape {
    Shape::new::<T>(format!(", {bins} bins from the data"), Whole, move |on| {
        let (binner, counts) = (Binner::<T>::new(on.context)?, on.output::<u32>(bins.into()));
        finish!(on, binner.histogram(on.numbers::<T>(), Bins::FromData(bins), counts))
    })
}

fn ascending<'a, K>(on: &On<'a>, len: u64, stream: u64) -> Slice<'a> {
    on.input::<K>(Data::Ascending { len, size: size_of::<K>() as u64, stream }, len)
}

/// Searches with the keys and the probes each made fewer by a factor.
fn search<K: Key>(cut: Cut, fewer_keys: u64, fewer_probes: u64) -> Shape {
    Shape::new::<K>(format!(", n / {fewer_keys} keys, n / {fewer_probes} probes"), cut, move |on| {
        let (searcher, keys) =
            (Searcher::<K>::new(on.context)?, ascending::<K>(on, on.len / fewer_keys, 0));
        let probes = on.input::<K>(Data::probes::<K>(), on.len / fewer_probes);
        finish!(on, searcher.lower_bounds(keys, probes, on.output::<u32>(probes.len())))
    })
    .shortest(fewer_keys * fewer_probes)
}

/// Merges two inputs, of which the first has one key in `rarity`.
fn merge<K: Key>(rarity: u64) -> Shape {
    Shape::new::<K>(format!(", 1 key in {rarity} from the first input"), Whole, move |on| {
        let (merger, first) = (Merger::<K>::new(on.context)?, on.len / rarity);
        let (a, b) = (ascending::<K>(on, first, 0), ascending::<K>(on, on.len - first, 1));
        finish!(on, merger.keys(a, b, on.output::<K>(on.len)))
    })
    .shortest(rarity)
}

fn merge_pairs<V: Pod>() -> Shape {
    Shape::new::<V>(" values", Whole, |on| {
        let (merger, half) = (Merger::<u32, V>::new(on.context)?, on.len / 2);
        let [a, b] = [0, 1]
            .map(|it| (ascending::<u32>(on, half, it), on.input::<V>(Data::numbers::<V>(), half)));
        finish!(on, merger.pairs(a, b, (on.output::<u32>(2 * half), on.output::<V>(2 * half))))
    })
}

/// Returns the number of index tuples and the number of elements that each picks: a row, or else one element.
fn tuples_and_width(on: &On<'_>) -> [usize; 2] {
    let width = if let Rows(width) = on.cut { width } else { 1 };
    [on.len / width, width].map(|it| it as usize)
}

fn gather_nd<T: Element>(cut: Cut) -> Shape {
    Shape::new::<T>("", cut, |on| {
        let (scatterer, [tuples, width]) = (Scatterer::<T>::new(on.context)?, tuples_and_width(on));
        let data = Tensor::new(on.numbers::<T>(), &[tuples, width]);
        let indices = on.input::<u32>(Data::Below(tuples as u64), tuples as u64);
        let indices = Tensor::<u32>::new(indices, &[tuples, 1]);
        finish!(on, scatterer.gather(data, indices, on.output::<T>(on.len)))
    })
    .element_size(size_of::<T>().max(4))
}

/// Scatters into this many `rows`, or else into as many as there are tuples. `mode` is empty, or names an option.
fn scatter<T: Element>(
    cut: Cut,
    rows: Option<usize>,
    reduction: Reduction,
    mode: &'static str,
) -> Shape {
    let target = rows.map_or(String::new(), |rows| format!(" into {rows}"));
    Shape::new::<T>(format!(" {reduction:?}{target}{mode}"), cut, move |on| {
        let (scatterer, [tuples, width]) = (Scatterer::<T>::new(on.context)?, tuples_and_width(on));
        let rows = rows.unwrap_or(tuples);
        let data = on.input::<T>(Data::numbers::<T>(), (rows * width) as u64);
        let indices = on.input::<u32>(Data::Below(rows as u64), tuples as u64);
        let (data, indices) =
            (Tensor::new(data, &[rows, width]), Tensor::<u32>::new(indices, &[tuples, 1]));
        let updates = Tensor::new(on.numbers::<T>(), &[tuples, width]);
        let scatter = scatterer.scatter(data, indices, updates).reduction(reduction);
        finish!(
            on,
            match mode {
                ", ordered" => scatter.ordered(),
                ", repeatable" => scatter.repeatable(),
                _ => scatter,
            }
        )
    })
    .element_size(size_of::<T>().max(4))
}

/// Runs ScatterElements along the cut with `i64` indices if there is a `reduction`, and otherwise GatherElements.
fn elements<T: Element>(cut: Cut, reduction: Option<Reduction>) -> Shape {
    Shape::new::<T>(" elements", cut, move |on| {
        let (scatterer, shape) =
            (Scatterer::<T>::new(on.context)?, on.tensor().map(|it| it as usize));
        let data = Tensor::new(on.numbers::<T>(), &shape);
        let indices =
            Tensor::<i64>::new(on.input::<i64>(Data::WideBelow(shape[1] as u64), on.len), &shape);
        let Some(reduction) = reduction else {
            return finish!(
                on,
                scatterer.gather(data, indices, on.output::<T>(on.len)).elements(1)
            );
        };
        let updates = Tensor::new(on.numbers::<T>(), &shape);
        finish!(on, scatterer.scatter(data, indices, updates).elements(1).reduction(reduction))
    })
    .element_size(size_of::<T>().max(4))
}
