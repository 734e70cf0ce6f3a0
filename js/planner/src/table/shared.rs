//! The options that many operations share.

use super::*;

options! {
    group Common {
        /// The name that profilers show for the plan's compute pass (or its debug group in your pass) and its
        /// buffers.
        label: Option<String>,
        /// Temporary memory for the plan to use instead of allocating its own, of at least `Upsweep.scratchSize`
        /// bytes. Scratch carries nothing from one run to the next, so any number of plans can share it.
        scratch: Option<Operand>,
    };

    /// Options that cut the input into lines of equal length. A *line* is a part of the input that the operation
    /// treats independently of the rest. Without any such option, the whole input is one line.
    group Lines {
        /// Cuts the input into rows of this many elements, and treats each row independently.
        rows: Option<u64>,
        /// Treats the input as a row-major tensor of the shape `[outer, length, inner]`, and works along its middle
        /// axis. For example, `[1, height, width]` works on the columns of a matrix.
        axis: Option<[u64; 3]>,
    } at_most_one(rows, axis);

    /// Three ways to cut the input into segments of any length. The bounds are read on the GPU on each run.
    group Segments {
        /// `u32` offsets, as in a CSR matrix: segment `i` runs from `segments[i]` up to, but not including,
        /// `segments[i + 1]`. Each segment is treated independently.
        segments: Option<Operand>,
        /// A pair of a `u32` start and a `u32` end for each segment. Each segment is treated independently. The
        /// segments may come in any order and leave gaps.
        ranges: Option<Operand>,
        /// The `u32` index of each segment's first element. Give `ends` with it. Each segment is treated
        /// independently. The segments may come in any order and leave gaps.
        starts: Option<Operand>,
        /// The `u32` index just past each segment's last element. Give `starts` with it.
        ends: Option<Operand>,
    } at_most_one(segments, ranges, starts) together(starts, ends);

    group Ordered {
        /// The type of the keys.
        r#type: Type<SortKeyType>,
        /// Orders floats as NumPy does: -0 equals +0, and every NaN is the highest key. This order is the default,
        /// except in a sort with `bits`. `numeric: false` means the same as `totalOrder: true`.
        numeric: Option<bool>,
        /// Orders floats by IEEE 754's total order: -0 comes before +0, and a NaN is the lowest key if its sign bit
        /// is set, and otherwise the highest.
        totalOrder: bool,
    } at_most_one(numeric, totalOrder);
}

impl Common {
    pub(crate) const NONE: Self = Self { label: None, scratch: None };
}
