//! Starts the sorts that are compared with CUB's. CUB sorts into a second buffer, so in the benchmark these sorts do
//! too, if their workload asks for it. In the tests they work in place.

use upsweep_kernels::Slice;
use upsweep_radix_sort::{Key, Sort, Sorter};

use crate::Setup;

/// Starts a sort whose keys end up in operand 0.
pub(super) fn sort_keys<'a, K: Key>(sorter: &'a Sorter<K>, on: &Setup<'a>) -> Sort<'a> {
    let keys = on.elements(0, size_of::<K>() as u64 / 4);
    match on.sources {
        [] => sorter.keys(keys),
        [source, ..] => sorter.keys(Slice::new(source.buffer(), keys.len())).output(keys),
    }
}

/// Starts a sort whose keys end up in operand 0, and whose values end up in operand 1.
pub(super) fn sort_pairs<'a>(sorter: &'a Sorter<u32>, on: &Setup<'a>) -> Sort<'a> {
    match *on.sources {
        [keys, values] => sorter.pairs(keys, values).output(on.words[0]).output_values(on.words[1]),
        _ => sorter.pairs(on.words[0], on.words[1]),
    }
}
