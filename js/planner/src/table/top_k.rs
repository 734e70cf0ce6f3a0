//! The options of `topK`, of the searches by rank and of `sample`.

use super::*;

options! {
    group Ranked(lines: Lines, ordered: Ordered) {
        /// The keys, in any order.
        input: Operand,
        /// Receives the keys that are found in each line: the whole input, a row, or a run along an axis.
        values: Operand,
    };

    /// The options of `Upsweep.median`.
    operation MedianOptions(ranked: Ranked) {
        /// Reads only the first `count` keys, and ranks each line among the keys that it has left. The results of a
        /// line with no key left, or with fewer than `k`, are not written.
        count: Option<Count>,
    };

    /// The options of `Upsweep.kthSmallest` and `Upsweep.kthLargest`.
    operation KthOptions(median: MedianOptions) {
        /// The rank of the key to find, from 1 to the length of a line.
        k: u64,
    };

    /// The options of `Upsweep.quantiles`.
    operation QuantilesOptions(median: MedianOptions) {
        /// The quantiles to find, each from 0 to 1. Each one takes as long as a median, so for many a sort is faster.
        fractions: Vec<f64>,
    };

    /// The options of `Upsweep.topK`.
    operation TopKOptions(ranked: Ranked) {
        /// The number of keys to take from each line, which is at most the length of a line.
        k: u64,
        /// Receives each result's `u32` index within its line. Among equal keys, the earlier one is taken first.
        indices: Operand,
        /// Takes the smallest keys, the smallest first, instead of the largest.
        smallest: bool,
        /// Leaves the results in the order of their indices, which saves sorting them.
        unsorted: bool,
        /// Writes the indices as `i64` instead of `u32`.
        i64Indices: Option<bool>,
        /// Reads only the first `count` keys. A line with fewer than `k` keys left gets only that many results.
        count: Option<Count>,
    };

    /// The options of `Upsweep.sample`.
    operation SampleOptions {
        /// The type of the logits.
        r#type: Type<LogitType>,
        /// The logits, one row for each token to draw.
        logits: Operand,
        /// 16 bytes for each row: an `f32` temperature, a `u32` top-k, an `f32` top-p and an `f32` min-p. The values 1,
        /// 0, 1 and 0 draw from the plain softmax.
        settings: Operand,
        /// A uniformly random `u32` for each row.
        randoms: Operand,
        /// Receives the `u32` index of the token drawn from each row, or 0xffffffff if the row has nothing to draw.
        tokens: Operand,
        /// The number of logits in a row, at most 2^20. By default, all the logits are one row.
        rows: Option<u64>,
        /// Reads only the first `count` logits. A row that lies wholly past them still gets a token: 0xffffffff.
        count: Option<Count>,
    };
}
