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
        /// The number of bins, or a list of their edges, or a buffer of 32-bit edges that is read on each run. Every
        /// bin includes its lower edge and excludes its upper edge.
        bins: Bins,
        /// The `[low, high]` that a number of `bins` divides evenly. Without it, the integer `i` falls in bin `i`.
        range: Option<[f64; 2]>,
        /// Receives the counts, in the shape `[rows, channels, bins]`. They are `u32`, or with weights of `weightType`.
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
