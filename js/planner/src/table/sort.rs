//! The options of the sorts, of `gather` and of `keyRanges`.

use super::*;

options! {
    group Sorting(lines: Lines, segments: Segments, ordered: Ordered) {
        /// Sorts only the first `count` keys. Nothing past them is written, in any operand.
        count: Option<Count>,
        /// Puts the highest key first. Equal keys still keep their input order.
        descending: bool,
        /// `[low, high]` compares only the keys' bits from `low` up to, but not including, `high`, which can save
        /// passes. Floats then take the total order, unless `numeric` is set.
        bits: Option<[u32; 2]>,
        /// Receives the sorted keys or records, so that the input stays unchanged.
        output: Option<Operand>,
    };

    /// The options of `Upsweep.sort`.
    operation SortOptions(sorting: Sorting) {
        /// The keys to sort. They are sorted in place, unless `output` is given.
        keys: Operand,
        /// A value for each key, which moves with its key. The values move in place, unless `outputValues` is given.
        values: Option<Operand>,
        /// The type of the values. The default is `"u32"`, or in `run` the type of the typed array.
        valueType: OptionalType<WordType>,
        /// Receives the values in the order of the sorted keys, so that `values` stays unchanged.
        outputValues: Option<Operand>,
    };

    /// The options of `Upsweep.argsort`.
    operation ArgsortOptions(sorting: Sorting) {
        /// The keys to order. They stay unchanged, unless they are also given as `output`.
        keys: Operand,
        /// Receives the permutation: `indices[i]` is the input index of the key that a sort puts at `i`.
        indices: Operand,
        /// Counts each index from the start of its row, or along its axis, instead of from the start of `keys`.
        indicesInLine: bool,
        /// Writes the indices as `i64` instead of `u32`.
        i64Indices: Option<bool>,
    };

    /// The options of `Upsweep.sortRecords`.
    operation SortRecordsOptions(sorting: Sorting) {
        /// The records to sort. Each is a key followed directly by a value.
        records: Operand,
        /// The type of the value in a record. The default is `"u32"`, or in `run` the type of the typed array.
        valueType: OptionalType<WordType>,
    };

    /// The options of `Upsweep.gather`.
    operation GatherOptions {
        /// The type of the values. The default is `"u32"`, or in `run` the type of the typed array.
        r#type: OptionalType<ArrayType>,
        /// The elements to pick from.
        values: Operand,
        /// The `u32` indices of the elements to pick. An index past the end of `values` gives an element of zeros.
        indices: Operand,
        /// Receives one element for each index.
        output: Operand,
        /// Uses only the first `count` indices. The elements of `output` past them are not written.
        count: Option<Count>,
    };

    /// The options of `Upsweep.keyRanges`.
    operation KeyRangesOptions {
        /// The type of the keys.
        r#type: Type<RangeKeyType>,
        /// The keys, sorted in ascending order.
        keys: Operand,
        /// Receives a table of `u32` pairs: entry `k` is the start and the end of the run of keys that equal `k`. A
        /// key that does not occur gets an empty range, and keys that are too high for the table are ignored.
        ranges: Operand,
        /// `[low, high]` takes the number in each key's bits from `low` up to, but not including, `high` as the key.
        bits: Option<[u32; 2]>,
        /// Reads only the first `count` keys. Every entry of `ranges` is written, whatever the count.
        count: Option<Count>,
    };
}
