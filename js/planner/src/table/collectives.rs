//! The options of `Upsweep.shader`, which adds workgroup collectives to a caller's own kernel.

use super::*;

options! {
    group Tile {
        /// The start of the names of this collective's WGSL functions. The documentation of `kind` writes it as `P`.
        prefix: String,
        /// The number of elements that each thread holds, from 1 to 64.
        items: u32,
    };

    group TileOperator(tile: Tile) {
        /// The WGSL type of the elements.
        r#type: String,
        /// A WGSL expression for the operator's identity. Without `identity` and `combine`, the operator is a sum.
        identity: Option<String>,
        /// A WGSL expression that combines `a` and `b`, where `a` is the earlier element. It must be associative.
        combine: Option<String>,
    } together(identity, combine);

    group TileLoad(tile: Tile) {
        /// The WGSL type of the elements.
        r#type: String,
        /// A WGSL expression that reads the element at `index`, such as `input[index]`.
        element: String,
    };

    group TileStore(tile: Tile) {
        /// The WGSL type of the elements.
        r#type: String,
        /// A WGSL statement that writes `value` at `index`, such as `output[index] = value`.
        statement: String,
    };

    group TileRank(tile: Tile) {
        /// How many of each digit's low bits are compared, from 1 to 8.
        bits: u32,
    };

    group TileSort(tile: Tile) {
        /// The WGSL type of the keys.
        r#type: TileKey,
        /// The WGSL type of values that move with the keys. The functions then take `(keys, values, len)`, and return
        /// a struct of `keys` and `values`.
        valueType: Option<String>,
    };

    group TileHistogram(tile: Tile) {
        /// The number of bins. The value `i` falls in bin `i`, and values of `bins` or more are not counted.
        bins: u32,
    };

    /// The options of `Upsweep.shader`.
    object ShaderOptions {
        /// The number of threads in the kernel's workgroup, which is a multiple of 16.
        threads: u32,
        /// The collectives that the kernel calls.
        collectives: Vec<Nested<Collective>>,
        /// Makes the sort collectives order floats by IEEE 754's total order, instead of as numbers.
        totalOrder: bool,
        /// Your WGSL. Each entry point must take an `UpsBuiltins` argument and first pass it to `ups_enter`. After
        /// that, `ups_thread` is the thread's index within the workgroup.
        kernel: Wgsl,
    };
}

tagged! {
    /// WGSL functions that all threads of a workgroup call together, on a tile of `threads * items` elements. In a
    /// *blocked* tile each thread holds consecutive elements, and in a *striped* tile every `threads`-th element.
    Collective by kind {
        /// `"load"` defines `P_striped(first, len, filler)` and `P_blocked(first, len, filler)`. They load the `len`
        /// elements from the index `first` on, pad the tile with `filler`, and return this thread's items.
        "load" => Load(TileLoad),
        /// `"store"` defines `P_striped(first, len, items)` and `P_blocked(first, len, items)`. They store the tile's
        /// first `len` elements from the index `first` on.
        "store" => Store(TileStore),
        /// `"reduce"` defines `P_total(items)`, which combines a blocked tile and returns the result to every thread.
        "reduce" => Reduce(TileOperator),
        /// `"scan"` defines `P_exclusive(items, initial)` and `P_inclusive(items, initial)`, which scan a blocked
        /// tile. They return a struct of this thread's results, `items`, and of `total`: `initial` combined with the
        /// whole tile.
        "scan" => Scan(TileOperator),
        /// `"rank"` defines `P_ranks(digits)`, which is one pass of a radix sort. It returns the position that each
        /// digit of a blocked tile takes in a stable sort.
        "rank" => Rank(TileRank),
        /// `"sort"` defines `P_ascending(keys, len)` and `P_descending(keys, len)`, which sort the first `len` keys
        /// of a blocked tile and return this thread's keys.
        "sort" => Sort(TileSort),
        /// `"histogram"` defines `P_clear()`, which zeroes the bins, `P_add(values)`, which counts a tile of `u32`,
        /// and `P_count(bin)`, which reads one bin.
        "histogram" => Histogram(TileHistogram),
    }
}

/// The WGSL type of the keys of a sort.
#[derive(Clone, Copy)]
pub(crate) struct TileKey(pub(crate) &'static str);

words!(TileKey {
    "u32" => TileKey("u32"),
    "i32" => TileKey("i32"),
    "f32" => TileKey("f32"),
});
