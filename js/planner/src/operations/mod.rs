//! The list of operations, and the macros that their modules share.
//!
//! Each operation is a function that takes its struct of the `table`, passes the options to a builder of the Rust
//! crates, and ends with `finish!`.

/// Calls a builder's methods for the options that are present. `with!(builder, …)` takes any number of these clauses:
///
/// - `method if condition` calls `method()` if the condition holds.
/// - `method = option` calls `method(value)` if the `Option` has a value.
/// - `method(a, b) for pattern in option` calls `method(a, b)` with what the pattern binds in that value.
macro_rules! with {
    ($builder:expr $(,)?) => { $builder };
    ($builder:expr, $method:ident if $flag:expr $(, $($rest:tt)*)?) => {{
        let mut builder = $builder;
        if $flag {
            builder = builder.$method();
        }
        with!(builder, $($($rest)*)?)
    }};
    ($builder:expr, $method:ident($($argument:expr),*) for $pattern:pat in $option:expr $(, $($rest:tt)*)?) => {{
        let mut builder = $builder;
        if let Some($pattern) = $option {
            builder = builder.$method($($argument),*);
        }
        with!(builder, $($($rest)*)?)
    }};
    ($builder:expr, $method:ident = $option:expr $(, $($rest:tt)*)?) => {
        with!($builder, $method(value) for value in $option, $($($rest)*)?)
    };
}

/// Passes the options `Lines` to a builder.
macro_rules! with_lines {
    ($builder:expr, $lines:expr) => {
        with!($builder, rows = $lines.rows, axis(outer, length, inner) for [outer, length, inner] in $lines.axis)
    };
}

/// Passes the order of floats to a builder, if `Ordered` names one. `numeric: false` also means the total order.
macro_rules! with_order {
    ($builder:expr, $order:expr) => {
        with!(
            $builder,
            numeric if $order.numeric == Some(true),
            total_order if $order.totalOrder || $order.numeric == Some(false),
        )
    };
}

/// Passes the options `Segments` to a builder.
macro_rules! with_segments {
    ($request:expr, $builder:expr, $given:expr) => {
        with!(
            $builder,
            segments = $request.maybe_words(&$given.segments)?,
            ranges = $request.maybe(&$given.ranges, &Element::word().times(2))?,
            starts_and_ends(starts, ends)
                for (starts, ends) in $request.maybe_words(&$given.starts)?.zip($request.maybe_words(&$given.ends)?),
        )
    };
}

/// Passes the option `count` to a builder, and answers the request with the builder.
macro_rules! finish {
    ($request:expr, $builder:expr, $count:expr) => {
        $request.finish(&with!($builder, count = $request.maybe_count(&$count)?))
    };
}

mod bvh;
mod compaction;
mod group;
mod histogram;
mod kernel;
mod scan;
mod scatter;
mod search;
mod sequence;
mod sort;
mod spatial;
mod top_k;
mod transform;

use wasm_bindgen::prelude::*;

pub use self::spatial::bvh_walks;
use self::top_k::Wanted;
use crate::bvh_report;
use crate::goal::Goal;
use crate::js::object;
use crate::options::Options;
use crate::piece::Piece;
use crate::refusal::Result;
use crate::request::{Call, Request};
use crate::table::Common;
use crate::table::bvh::*;
use crate::table::compaction::*;
use crate::table::group::*;
use crate::table::histogram::*;
use crate::table::kernel::*;
use crate::table::scan::*;
use crate::table::scatter::*;
use crate::table::search::*;
use crate::table::sequence::*;
use crate::table::sort::*;
use crate::table::spatial::*;
use crate::table::top_k::*;
use crate::table::transform::*;
use crate::typescript::TypeScript;
use crate::value::Group;

/// Reads an operation's options, and answers the request.
type Operation = fn(&Request<'_>, &Options) -> Result<JsValue>;

/// Lists the operations, in families that are downloaded together. A family is named by the export that stands for its
/// piece of the WebAssembly, and may do `also` one more thing when it is loaded. An operation has the form
/// `"name": Options => function(further arguments);`.
macro_rules! families {
    ($($export:ident $(also $also:block)? {
        $($name:literal: $options:ty => $module:ident::$function:ident($($argument:expr),*);)*
    })*) => {
        $(
            /// Stands for the piece of one family of operations.
            #[wasm_bindgen]
            pub fn $export() {
                $export::PIECE.fill(&[$(|request, options| {
                    $module::$function(request, &options.read_rest::<$options>()? $(, $argument)*)
                }),*]);
                $($also)?
            }

            mod $export {
                pub(super) static PIECE: super::Piece<&[super::Operation]> = super::Piece::new(stringify!($export));
            }
        )*

        /// Each family's piece, and the names of its operations.
        static FAMILIES: &[(&Piece<&[Operation]>, &[&str])] = &[$((&$export::PIECE, &[$($name),*])),*];

        /// Declares each operation's options in `file`, and lists the operations' names with those types.
        pub(crate) fn declare(file: &mut TypeScript) -> Vec<(&'static str, String)> {
            vec![$($(($name, <$options as Group>::declare(file)),)*)*]
        }
    };
}

families! {
    load_sort {
        "sort": SortOptions => sort::keys_or_pairs();
        "argsort": ArgsortOptions => sort::argsort();
        "sortRecords": SortRecordsOptions => sort::records();
    }
    load_gather {
        "gather": GatherOptions => sort::gather();
        "keyRanges": KeyRangesOptions => sort::key_ranges();
    }
    load_scan {
        "scan": ScanOptions => scan::scan();
    }
    load_reduce {
        "reduce": ReduceOptions => scan::reduce();
        "argmin": ArgExtremeOptions => scan::arg_extreme(false);
        "argmax": ArgExtremeOptions => scan::arg_extreme(true);
        "minMax": MinMaxOptions => scan::min_max();
    }
    load_select {
        "select": SelectOptions => compaction::select(false);
        "partition": SelectOptions => compaction::select(true);
        "selectIndices": SelectIndicesOptions => compaction::indices();
        "unique": UniqueOptions => compaction::unique();
        "runLengths": RunLengthsOptions => compaction::run_lengths();
        "runNumbers": RunNumbersOptions => compaction::run_numbers();
    }
    load_expand {
        "expand": ExpandOptions => compaction::expand();
    }
    load_dispatch {
        "dispatchArguments": DispatchArgumentsOptions => compaction::dispatch_arguments();
    }
    load_top_k {
        "topK": TopKOptions => top_k::top_k();
        "kthSmallest": KthOptions => top_k::kth(Wanted::KthSmallest);
        "kthLargest": KthOptions => top_k::kth(Wanted::KthLargest);
        "median": MedianOptions => top_k::median();
        "quantiles": QuantilesOptions => top_k::quantiles();
    }
    load_sample {
        "sample": SampleOptions => top_k::sample();
    }
    load_histogram {
        "histogram": HistogramOptions => histogram::histogram();
    }
    load_search {
        "lowerBounds": BoundsOptions => search::bounds(false);
        "upperBounds": BoundsOptions => search::bounds(true);
        "merge": MergeOptions => search::merge();
    }
    load_group {
        "group": GroupOptions => group::group();
        "groupTotals": GroupTotalsOptions => group::totals();
        "innerJoin": JoinOptions => group::join(false);
        "leftJoin": JoinOptions => group::join(true);
        "argsortTable": ArgsortTableOptions => group::argsort();
    }
    load_scatter {
        "scatterNd": ScatterNdOptions => scatter::scatter();
    }
    load_gather_nd {
        "gatherNd": GatherNdOptions => scatter::gather();
    }
    load_transform {
        "transform": TransformOptions => transform::transform();
    }
    load_kernel {
        "kernel": KernelOptions => kernel::kernel();
    }
    load_fill {
        "fillWithZeros": FillWithZerosOptions => sequence::fill_with_zeros();
    }
    load_sequence {
        "sequence": SequenceOptions => sequence::sequence();
    }
    load_spatial also { spatial::WALKS.fill(spatial::walks); } {
        "buildBvh": BuildBvhOptions => spatial::build(false);
        "refitBvh": BuildBvhOptions => spatial::build(true);
        "closestHits": RayOptions => spatial::hits(false);
        "anyHits": RayOptions => spatial::hits(true);
        "closestPoints": ClosestPointsOptions => spatial::closest_points();
        "nearest": NearestOptions => spatial::nearest();
        "withinRadius": WithinRadiusOptions => spatial::within_radius();
        "overlaps": OverlapsOptions => spatial::overlaps();
        "overlappingPairs": OverlappingPairsOptions => spatial::overlapping_pairs();
    }
    load_bvh also { bvh_report::DECODER.fill(bvh_report::decode); } {
        "inspectBvh": InspectBvhOptions => bvh::inspect();
    }
}

/// Answers a call of the operation with this `name`.
pub(crate) fn answer(
    call: &Call<'_>,
    name: JsValue,
    options: JsValue,
    goal: Goal<'_>,
) -> Result<JsValue> {
    let (operation, options) = (named(name)?, Options::new("options", options)?);
    operation(&Request::new(call, Common::read(&options)?, goal), &options)
}

/// Looks up an operation by its `name`. Fails if there is none, or if its code has not been loaded.
pub(crate) fn named(name: JsValue) -> Result<Operation> {
    let names: Vec<_> = FAMILIES.iter().flat_map(|it| it.1).copied().collect();
    // Reading the name as an option gives an unknown one the usual error, which lists all the choices.
    let mut index =
        Options::new("options", object([("operation", name)]))?.position("operation", &names)?;
    for (piece, names) in FAMILIES {
        if index < names.len() {
            return Ok(piece.get()?[index]);
        }
        index -= names.len();
    }
    unreachable!("the index is that of a name")
}
