//! The options of `histogram`.

use super::*;
use crate::js::is_list;

options! {
    /// The options of `Upsweep.histogram`.
    operation HistogramOptions {
        /// The type of the input.
        r#type: Type<BinnedType>,
        /// The values to count.
        input: Operand,
        /// The number of bins, or a list of their edges, or a buffer of edges that is read on each run. Those have 32
        /// bits, or 64 for values of 64. Every bin includes its lower edge and excludes its upper edge.
        bins: Bins,
        /// The `[low, high]` that a number of `bins` divides evenly. Without it, the integer `i` falls in bin `i`.
        /// With `"auto"`, every run finds the lowest and the highest finite value on the GPU, and the last bin is
        /// closed.
        range: Option<Range>,
        /// Has the last bin also hold the values that equal its upper edge, as NumPy's does.
        closed: bool,
        /// Receives the `f64` edges that the range `"auto"` has found, of which there is one more than there are
        /// bins.
        outputEdges: Option<Operand>,
        /// Receives the counts, in the shape `[rows, channels, bins]`. They are `u32`, or with weights of
        /// `weightType`.
        counts: Operand,
        /// Cuts the input into rows of this many elements, and gives each row its own histogram.
        rows: Option<u64>,
        /// Treats the input as this many interleaved channels, such as 4 for RGBA, and gives each its own histogram.
        channels: Option<u64>,
        /// A weight for each element, which is added to the element's bin instead of 1. Give `weightType` with it.
        weights: Option<Operand>,
        /// The type of the weights, and so of the counts.
        weightType: OptionalType<WeightType>,
        /// Adds to what `counts` already holds, instead of starting from zero.
        accumulate: bool,
        /// Counts only the first `count` elements. Every bin is written, even in a row that lies wholly past them.
        count: Option<Count>,
    } only_with(weightType, weights);
}

/// The option `bins`.
pub(crate) enum Bins {
    Number(u32),
    Edges(Vec<f64>),
    GpuEdges(Operand),
}

impl Value for Bins {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        match options.value(name) {
            given if is_list(&given) => options.get(name).map(Self::Edges),
            given if given.is_object() => options.get(name).map(Self::GpuEdges),
            _ => options.get(name).map(Self::Number),
        }
    }

    fn declare(_: &mut TypeScript) -> String {
        "number | ArrayLike<number> | Slice<M>".into()
    }
}

/// The option `range`.
#[derive(Clone, Copy)]
pub(crate) enum Range {
    Given([f64; 2]),
    FromData,
}

impl Value for Range {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        if options.value(name) == "auto" {
            Ok(Self::FromData)
        } else {
            options.get(name).map(Self::Given)
        }
    }

    fn declare(file: &mut TypeScript) -> String {
        <[f64; 2]>::declare(file) + " | \"auto\""
    }
}
