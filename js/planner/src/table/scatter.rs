//! The options of ONNX's scatters and gathers.

use upsweep_scatter_nd::Reduction;

use super::*;

options! {
    group Indexing {
        /// The type of the data's elements.
        r#type: Type<CellType>,
        /// The type of the indices.
        indexType: Type<IndexType>,
        /// The tensor that the indices point into.
        data: Tensor,
        /// Index tuples, along the last axis. A tuple of `k` indices picks a position on the first `k` axes of the
        /// data. A negative index counts from the end of its axis.
        indices: Tensor,
        /// Switches to ONNX's ScatterElements or GatherElements, along this axis. Each index is then a tuple by
        /// itself.
        elements: Option<i32>,
        /// Moves an index that is out of range to the nearer end of its axis. Without this, a scatter skips the tuple
        /// and a gather writes zeros for it, and `run` rejects unless `status` is given.
        clamp: bool,
        /// Receives two `u32`: the number of tuples with an index out of range, and the position of the first such
        /// tuple, or 0xffffffff if there is none.
        status: Option<Operand>,
    };

    /// The options of `Upsweep.scatterNd`.
    operation ScatterNdOptions(indexing: Indexing) {
        /// The values to write, for each index tuple.
        updates: Tensor,
        /// How an update is combined with the value in its cell. The default, `"none"`, replaces that value.
        reduction: Option<Reduction>,
        /// Receives the whole resulting tensor, so that `data` stays unchanged. Without it, the scatter is in place.
        output: Option<Operand>,
        /// Leaves the original value out of every cell that gets an update, like PyTorch's `include_self=False`.
        fromIdentity: bool,
        /// Gives exactly the result of applying the updates one after another, even where indices repeat.
        ordered: bool,
        /// Gives the same bits on every run, like `ordered`, but may group float sums and products differently.
        repeatable: bool,
        /// Applies only the first `count` index tuples. An `output` still receives the whole tensor.
        count: Option<Count>,
    };

    /// The options of `Upsweep.gatherNd`.
    operation GatherNdOptions(indexing: Indexing) {
        /// Receives the elements that each index tuple picks.
        output: Operand,
        /// The number of leading batch axes that the data and the indices share, as in ONNX's `batch_dims`.
        batchDims: Option<usize>,
        /// Uses only the first `count` index tuples. The part of `output` that belongs to the others is not written.
        count: Option<Count>,
    };
}

words!(Reduction {
    "none" => Reduction::None,
    "add" => Reduction::Add,
    "mul" => Reduction::Mul,
    "min" => Reduction::Min,
    "max" => Reduction::Max,
    "mean" => Reduction::Mean,
});
