//! Each operation's options, handed to its builder. An option has the name that the builder's errors use.

/// Gives a builder each option that is there: `flag method`, or `method(value)` of an `Option`.
macro_rules! with {
    ($builder:expr $(,)?) => { $builder };
    ($builder:expr, $method:ident if $flag:expr $(, $($rest:tt)*)?) => {{
        let builder = $builder;
        with!(if $flag { builder.$method() } else { builder }, $($($rest)*)?)
    }};
    ($builder:expr, $method:ident($($argument:expr),*) for $pattern:pat in $option:expr $(, $($rest:tt)*)?) => {{
        let builder = $builder;
        with!(match $option { Some($pattern) => builder.$method($($argument),*), None => builder }, $($($rest)*)?)
    }};
    ($builder:expr, $method:ident = $option:expr $(, $($rest:tt)*)?) => {
        with!($builder, $method(value) for value in $option, $($($rest)*)?)
    };
}

/// Gives a builder `rows` and `axis`.
macro_rules! with_lines {
    ($request:expr, $builder:expr) => {{
        $request.at_most_one(&["rows", "axis"])?;
        with!(
            $builder,
            rows = $request.maybe::<u64>("rows")?,
            axis(outer, length, inner) for [outer, length, inner] in $request.maybe::<[u64; 3]>("axis")?,
        )
    }};
}

/// Gives a builder the order of floats, if the caller names one. `numeric: false` names the total order too.
macro_rules! with_order {
    ($request:expr, $builder:expr) => {{
        $request.at_most_one(&["numeric", "totalOrder"])?;
        let numeric = $request.maybe::<bool>("numeric")?;
        with!(
            $builder,
            numeric if numeric == Some(true),
            total_order if $request.flag("totalOrder")? || numeric == Some(false),
        )
    }};
}

/// Gives it the three ways to mark segments.
macro_rules! with_segments {
    ($request:expr, $builder:expr) => {{
        $request.at_most_one(&["segments", "ranges", "starts"])?;
        let has_ends = $request.has("starts") || $request.has("ends");
        let ends = if has_ends { Some(($request.words("starts")?, $request.words("ends")?)) } else { None };
        with!(
            $builder,
            segments = $request.maybe_words("segments")?,
            ranges = $request.maybe_slice("ranges", &Element::word().times(2))?,
            starts_and_ends(starts, ends) for (starts, ends) in ends,
        )
    }};
}

/// Gives it `count`, and answers the request with its layout.
macro_rules! finish {
    ($request:expr, $builder:expr) => {
        $request.finish(with!($builder, count = $request.count("count")?).internal_planner())
    };
}

mod bvh;
mod compaction;
mod histogram;
mod scan;
mod scatter;
mod search;
mod sort;
mod top_k;

use wasm_bindgen::JsValue;

use crate::options::{Options, object};
use crate::refusal::Result;
use crate::request::Request;

type Operation = fn(&Request<'_>) -> Result<JsValue>;

/// The one that `Operations` in `js/src/operations.ts` calls `name`.
pub(crate) fn named(name: &JsValue) -> Result<Operation> {
    let operations: [(&str, Operation); 31] = [
        ("sort", sort::keys_or_pairs),
        ("argsort", sort::argsort),
        ("sortRecords", sort::records),
        ("gather", sort::gather),
        ("keyRanges", sort::key_ranges),
        ("scan", scan::scan),
        ("reduce", scan::reduce),
        ("argmin", |request| scan::arg_extreme(request, false)),
        ("argmax", |request| scan::arg_extreme(request, true)),
        ("minMax", scan::min_max),
        ("select", |request| compaction::select(request, false)),
        ("partition", |request| compaction::select(request, true)),
        ("selectIndices", compaction::indices),
        ("unique", compaction::unique),
        ("runLengths", compaction::run_lengths),
        ("runNumbers", compaction::run_numbers),
        ("expand", compaction::expand),
        ("dispatchArguments", compaction::dispatch_arguments),
        ("topK", top_k::top_k),
        ("kthSmallest", |request| top_k::ranks(request, top_k::Wanted::KthSmallest)),
        ("kthLargest", |request| top_k::ranks(request, top_k::Wanted::KthLargest)),
        ("median", |request| top_k::ranks(request, top_k::Wanted::Median)),
        ("quantiles", |request| top_k::ranks(request, top_k::Wanted::Quantiles)),
        ("sample", top_k::sample),
        ("histogram", histogram::histogram),
        ("lowerBounds", |request| search::bounds(request, false)),
        ("upperBounds", |request| search::bounds(request, true)),
        ("merge", search::merge),
        ("scatterNd", scatter::scatter),
        ("gatherNd", scatter::gather),
        ("inspectBvh", bvh::inspect),
    ];
    Options::new("options", object([("operation", name.clone())]))?.choice("operation", operations)
}
