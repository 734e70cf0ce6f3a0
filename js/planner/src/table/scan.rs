//! The options of scans and reductions.

use upsweep_scan::Op;

use super::transform::Columns;
use super::*;
use crate::initial::Initial;

options! {
    group Combining(lines: Lines) {
        /// The type of the results. It is also the type of the input, unless a `map` has another `inputType`.
        r#type: Type<ElementType>,
        /// The elements to combine. With a `map`, this may also be a view, or a list of columns.
        input: Columns,
        /// How two elements are combined. The default is `"sum"`, and `"logSumExp"` is only for floats. An operator
        /// of your own is WGSL that defines `fn identity() -> T` and `fn combine(a: T, b: T) -> T`, which must be
        /// associative but need not commute.
        operator: Option<Operator>,
        /// The value that each line (the input, a row, a segment and so on) starts from, instead of the operator's
        /// identity. Give a number, or a typed array that holds one element.
        initial: Option<Initial>,
        /// WGSL that defines `fn map(x: E, index: u32, parameters: P) -> T`, which is applied to each element before
        /// it is combined. The function may leave out its last argument, or its last two.
        map: Option<Wgsl>,
        /// The type of the input when there is a `map`, which is the `E` in its signature. The default is `type`.
        inputType: OptionalType<ArrayType>,
        /// The third argument of the `map`, laid out as in WGSL. It is read on each run, so it may change between
        /// runs.
        parameters: Option<Operand>,
    } only_with(inputType, map);

    group Keyed {
        /// A key for each element. Each run of equal neighbouring keys is treated independently. Among floats, -0
        /// equals +0, and all NaNs are equal.
        keys: Option<Operand>,
        /// The type of `keys`. The default is `"u32"`, or in `run` the type of the typed array.
        keyType: OptionalType<WordType>,
    };

    /// The options that make a reduction give one result for each segment, or for each run of equal keys.
    group Groups(segments: Segments, keyed: Keyed) {
        /// Required with `keys`. Receives the key of each run.
        unique: Option<Operand>,
        /// Required with `keys`, unless the outputs have a count. Receives the number of runs as a `u32`. If the
        /// outputs are too short, it is still the full number, which tells how far to grow them.
        runs: Option<Operand>,
        /// Limits the number that is written to `runs` to the length of the outputs.
        clamped: bool,
    } together(keys, unique) only_with(runs, keys);

    /// The options of `Upsweep.scan`.
    operation ScanOptions(combining: Combining, keyed: Keyed) {
        /// Makes each result include its own element. By default it includes only the elements before that.
        inclusive: bool,
        /// Receives the results, so that the input stays unchanged. Without it, the scan is in place.
        output: Option<Operand>,
        /// Receives the initial value combined with every element. It cannot be used with segments or an axis.
        total: Option<Operand>,
        /// Scans backwards, from the last element (within `count`) to the first.
        reverse: bool,
        /// A `u32` flag for each element. The scan restarts at every element whose flag is not zero.
        heads: Option<Operand>,
        /// `u32` offsets, as in a CSR matrix: segment `i` runs from `segments[i]` up to, but not including,
        /// `segments[i + 1]`. Each segment is scanned independently.
        segments: Option<Operand>,
        /// Scans only the first `count` elements. No result past them is written, and `total` covers only them.
        count: Option<Count>,
    };

    /// The options of `Upsweep.reduce`.
    operation ReduceOptions(combining: Combining, groups: Groups) {
        /// Receives the result: one element, or one for each row, column, segment or run of equal keys.
        total: Operand,
        /// Combines only the first `count` elements. A row, column or segment that lies wholly past them still gets a
        /// result: `initial`, or else the operator's identity.
        count: Option<Count>,
    };

    group Extremes(lines: Lines, groups: Groups) {
        /// The type of the numbers.
        r#type: Type<NumberType>,
        /// The numbers to search.
        input: Operand,
        /// Receives one result, or one for each row, column, segment or run of equal keys.
        output: Operand,
    };

    /// The options of `Upsweep.argmin` and `Upsweep.argmax`.
    operation ArgExtremeOptions(extremes: Extremes) {
        /// Picks the last of several equal elements, instead of the first.
        last: bool,
        /// Writes the indices as `i64` instead of `u32`.
        i64Indices: Option<bool>,
        /// Searches only the first `count` elements. A row, column or segment that lies wholly past them still gets a
        /// result: 0xffffffff, or -1 as an `i64`.
        count: Option<Count>,
    };

    /// The options of `Upsweep.minMax`.
    operation MinMaxOptions(extremes: Extremes) {
        /// The number of components in each element, such as 3 for points in space. The default is 1.
        components: Option<u64>,
        /// Searches only the first `count` elements. A row, column or segment that lies wholly past them still gets a
        /// result: the identities of `"min"` and `"max"`.
        count: Option<Count>,
    };
}

words!(Op {
    "sum" => Op::Sum,
    "product" => Op::Product,
    "min" => Op::Min,
    "max" => Op::Max,
    "logSumExp" => Op::LogSumExp,
});

/// The option `operator`.
pub(crate) enum Operator {
    BuiltIn(Op),
    Own(Wgsl),
}

impl Value for Operator {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        // WGSL that declares a function has a parenthesis, and the name of a built-in operator has none.
        match options.get::<String>(name)?.contains('(') {
            true => options.get(name).map(Self::Own),
            false => options.get(name).map(Self::BuiltIn),
        }
    }

    // `Checked` in `js/src/checked.ts` narrows the `string` wherever TypeScript knows its text.
    fn declare(file: &mut TypeScript) -> String {
        let names = Op::declare(file);
        file.alias(&[" The operators that need no WGSL."], "BuiltInOperator", &names)
            + " | (string & {})"
    }
}
