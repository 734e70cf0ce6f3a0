//! The table of operations, and the macros that their modules share.
//!
//! Each operation is a function that reads its options from the request, passes them to a builder of the Rust crates,
//! and ends with `finish!`. Give an option the name of the builder's argument, in camel case, so that the builder's
//! errors name the right option. To add one, also declare it in `js/src/operations.ts`.

/// Calls a builder's methods for the options that are present. `with!(builder, …)` takes any number of these clauses:
///
/// - `method if condition` calls `method()` if the condition holds.
/// - `method = option` calls `method(value)` if the `Option` has a value.
/// - `method(a, b) for pattern in option` calls `method(a, b)` with what the pattern binds in that value.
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

/// Passes the options `rows` and `axis` to a builder.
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

/// Passes the order of floats to a builder, if the caller names one. `numeric: false` also means the total order.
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

/// Passes the options that define segments to a builder: `segments`, `ranges`, or `starts` with `ends`.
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

/// Passes the option `count` to a builder, and answers the request with the builder's layout.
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

use crate::options::Options;
use crate::refusal::Result;
use crate::request::Request;
use crate::values::object;

type Operation = fn(&Request<'_>) -> Result<JsValue>;

/// Looks up an operation by its `name`, which is a key of `Operations` in `js/src/operations.ts`.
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
    // Reading the name as an option gives an unknown one the usual error, which lists all the choices.
    Options::new("options", object([("operation", name.clone())]))?.choice("operation", operations)
}
