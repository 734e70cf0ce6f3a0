//! The options of the searches and of `merge`.

use super::*;

options! {
    group Presorted(ordered: Ordered) {
        /// Says that the keys are sorted with the highest first.
        descending: bool,
    };

    /// The options of `Upsweep.lowerBounds` and `Upsweep.upperBounds`.
    operation BoundsOptions(presorted: Presorted) {
        /// The keys to search. They must be sorted, in the order that these options name.
        keys: Operand,
        /// The keys to look for, in any order.
        probes: Operand,
        /// Receives a `u32` position among the keys for each probe.
        places: Operand,
        /// Looks for only the first `count` probes. The elements of `places` past them are not written.
        count: Option<Count>,
        /// Searches only the first `keyCount` keys.
        keyCount: Option<Count>,
    };

    /// The options of `Upsweep.merge`.
    operation MergeOptions(presorted: Presorted) {
        /// The first array of keys. It must be sorted, in the order that these options name.
        a: Operand,
        /// The second array of keys. It must be sorted, in the order that these options name.
        b: Operand,
        /// Receives the keys of both arrays, in order.
        output: Operand,
        /// Merges only the first `count` keys of `a`. The outputs are not written past the keys taken from `a` and
        /// `b`.
        count: Option<Count>,
        /// Merges only the first `bCount` keys of `b`.
        bCount: Option<Count>,
        /// A value for each key of `a`, which moves with its key. Give `bValues` and `outputValues` with it.
        aValues: Option<Operand>,
        /// A value for each key of `b`, which moves with its key.
        bValues: Option<Operand>,
        /// Receives the values, in the order of the merged keys.
        outputValues: Option<Operand>,
        /// The type of the values. The default is `"u32"`, or in `run` the type of the typed array.
        valueType: OptionalType<WordType>,
    } together(aValues, bValues, outputValues);
}
