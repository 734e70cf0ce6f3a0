//! The options of the compactions, of `expand` and of `dispatchArguments`.

use super::transform::Columns;
use super::*;

options! {
    group Compacting {
        /// Receives the results, in the order of the input.
        output: Operand,
        /// Receives, as a `u32`, the number of elements that were selected, or of runs that were found. If `output`
        /// is too short, it is still the full number, which tells how far to grow it. Leave it out only if `output`
        /// is an array with a count.
        kept: Option<Operand>,
        /// Limits the number that is written to `kept` to the length of `output`, as indirect draw arguments need.
        clamped: bool,
        /// Reads only the first `count` elements. `kept` is always written, and the outputs only as far as the
        /// results go.
        count: Option<Count>,
    };

    group Values {
        /// The type of the values.
        r#type: Type<ArrayType>,
        /// The input elements.
        values: Operand,
    };

    group Flags {
        /// A flag for each element, by default a `u32`. An element is selected if its flag is not zero.
        flags: Operand,
        /// Reads each flag from one bit, starting with the lowest bit of each byte. The length of `flags` counts
        /// bits.
        bitFlags: bool,
        /// Reads each flag from one byte. In `run`, this is the default when `flags` is an array of bytes.
        byteFlags: Option<bool>,
    } at_most_one(bitFlags, byteFlags);

    group Predicate {
        /// WGSL that defines `fn predicate(x: T, index: u32, parameters: P) -> bool`. An element is selected if it
        /// returns true. The function may leave out its last argument, or its last two.
        predicate: Wgsl,
        /// The third argument of the `predicate`, laid out as in WGSL. It is read on each run, so it may change.
        parameters: Option<Operand>,
    };

    /// The options of `Upsweep.unique`.
    operation UniqueOptions(compacting: Compacting, values: Values) {
        /// Receives the `u32` index that each result had in the input. For a run, it is the index of the last
        /// element.
        indices: Option<Operand>,
    };

    /// The options of `Upsweep.select` and `Upsweep.partition`. Give either `flags` or a `predicate`.
    operation SelectOptions(unique: UniqueOptions, by: Criterion<PredicateOfColumns>) {};

    group PredicateOfColumns(predicate: Predicate) {
        /// What the predicate reads in place of `values`: an array, a view, or a list with one for each of its
        /// arguments.
        columns: Option<Columns>,
    };

    group PredicateOfValues(predicate: Predicate) {
        /// The type of the values that have none of their own.
        r#type: Type<ArrayType>,
        /// What the predicate reads: an array, a view, or a list with one for each of its arguments.
        values: Columns,
    };

    /// The options of `Upsweep.selectIndices`. Give either `flags`, or `values` and a `predicate`.
    operation SelectIndicesOptions(compacting: Compacting, by: Criterion<PredicateOfValues>) {};

    /// The options of `Upsweep.runLengths`.
    operation RunLengthsOptions(unique: UniqueOptions) {
        /// Receives the `u32` length of each run.
        lengths: Operand,
    };

    /// The options of `Upsweep.runNumbers`. `output` must be as long as `values`.
    operation RunNumbersOptions(compacting: Compacting, values: Values) {};

    /// The options of `Upsweep.expand`.
    operation ExpandOptions {
        /// How many outputs each owner has, as a `u32`. An owner is an index of this array.
        counts: Operand,
        /// Receives the `u32` owner of each output.
        owners: Operand,
        /// Receives the sum of the counts as a `u32`. If `owners` is too short, it is still the full sum, which tells
        /// how far to grow it. Leave it out only if `owners` is an array with a count.
        total: Option<Operand>,
        /// Receives each output's `u32` position among the outputs of its owner, from 0.
        ranks: Option<Operand>,
        /// Limits the number that is written to `total` to the length of `owners`, as indirect draw arguments need.
        clamped: bool,
        /// Reads only the first `count` elements of `counts`. `total` is always written, and `owners` and `ranks` as
        /// far as the outputs go.
        count: Option<Count>,
    };

    /// The options of `Upsweep.dispatchArguments`.
    operation DispatchArgumentsOptions {
        /// The number of elements that your kernel has to cover.
        count: Count,
        /// The number of elements that one workgroup of your kernel handles.
        elementsPerWorkgroup: u32,
        /// Receives the three `u32` workgroup counts that `dispatchWorkgroupsIndirect` reads.
        arguments: Operand,
        /// An upper limit on the count, such as the capacity of your arrays.
        limit: Option<u64>,
    };
}

/// What decides whether an element is selected: flags, or the options `P` that come with a predicate.
pub(crate) enum Criterion<P> {
    Flags(Flags),
    Predicate(P),
}

impl<P: Group> Group for Criterion<P> {
    fn read(options: &Options) -> Result<Self> {
        options.at_most_one(&["predicate", "flags"])?;
        match options.value("predicate").is_undefined() {
            true => Flags::read(options).map(Self::Flags),
            false => P::read(options).map(Self::Predicate),
        }
    }

    fn declare(file: &mut TypeScript) -> String {
        let (flags, predicate) = (Flags::declare(file), P::declare(file));
        format!(
            "(({flags} & {{ predicate?: undefined }}) | ({predicate} & {{ flags?: undefined }}))"
        )
    }
}
