//! The WGSL sources of Upsweep. The files are pieces that `upsweep-kernels` joins into shaders;
//! their names and contents may change in any release.

#![no_std]

/// A WGSL source file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct File {
    /// The path inside this crate.
    pub path: &'static str,
    /// The text.
    pub source: &'static str,
}

macro_rules! files {
    ($($folder:ident { $($name:ident = $file:literal,)* })*) => {$(
        #[doc(hidden)]
        pub mod $folder {
            $(pub const $name: super::File = super::File {
                path: concat!(stringify!($folder), "/", $file),
                source: include_str!(concat!(stringify!($folder), "/", $file)),
            };)*
        }
    )*};
}

files! {
    scan {
        ARGUMENTS = "arguments.wgsl",
        COLUMNS = "columns.wgsl",
        ELEMENTS = "elements.wgsl",
        IO_ITEMS = "io_items.wgsl",
        IO_RUN_NUMBERS = "io_run_numbers.wgsl",
        IO_RUNS = "io_runs.wgsl",
        IO_SEGMENTS = "io_segments.wgsl",
        IO_SELECT = "io_select.wgsl",
        ITEM_PLAIN = "item_plain.wgsl",
        ITEM_SEGMENTED = "item_segmented.wgsl",
        KEEP = "keep.wgsl",
        PARAMS = "params.wgsl",
        PARTIALS = "partials.wgsl",
        RUN_ENDS = "run_ends.wgsl",
        SINGLE_PASS = "single_pass.wgsl",
        TILE = "tile.wgsl",
        TREE = "tree.wgsl",
        TWO_PASS = "two_pass.wgsl",
        VALUE_32 = "value_32.wgsl",
        VALUE_64 = "value_64.wgsl",
        VALUE_NUMBER = "value_number.wgsl",
        VALUE_RUNS = "value_runs.wgsl",
        WORKGROUP_INDEX = "workgroup_index.wgsl",
    }
    radix_sort {
        GATHER = "gather.wgsl",
        HISTOGRAM = "histogram.wgsl",
        KEY_32 = "key_32.wgsl",
        KEY_64 = "key_64.wgsl",
        KEY_RANGES = "key_ranges.wgsl",
        LOCAL = "local.wgsl",
        LOOK_BACK = "look_back.wgsl",
        MOVE = "move.wgsl",
        ONESWEEP = "onesweep.wgsl",
        PARAMS = "params.wgsl",
        PREPARE = "prepare.wgsl",
        RANK_PORTABLE = "rank_portable.wgsl",
        RANK_SUBGROUP = "rank_subgroup.wgsl",
        STAGE_ATOMIC = "stage_atomic.wgsl",
        STAGE_PLAIN = "stage_plain.wgsl",
        STATE = "state.wgsl",
        TIES_CHECKED = "ties_checked.wgsl",
        TIES_EXACT = "ties_exact.wgsl",
        SUM = "sum.wgsl",
    }
    bvh_stats {
        BINARY = "binary.wgsl",
        CLEAR = "clear.wgsl",
        FIXED = "fixed.wgsl",
        QBVH6 = "qbvh6.wgsl",
        QBVH6_LISTS = "qbvh6_lists.wgsl",
        REAL = "real.wgsl",
        TALLY = "tally.wgsl",
        TREE = "tree.wgsl",
        WALK = "walk.wgsl",
    }
    common {
        COPY_WORDS = "copy_words.wgsl",
        COUNT = "count.wgsl",
        PROBE = "probe.wgsl",
        STALL_FORCED = "stall_forced.wgsl",
        STALL_NONE = "stall_none.wgsl",
        SUBGROUP_CALLS = "subgroup_calls.wgsl",
        SUBGROUP_STAND_IN = "subgroup_stand_in.wgsl",
        THREAD_PORTABLE = "thread_portable.wgsl",
        THREAD_SUBGROUP = "thread_subgroup.wgsl",
        WORKGROUP_SCAN_PORTABLE = "workgroup_scan_portable.wgsl",
        WORKGROUP_SCAN_SUBGROUP = "workgroup_scan_subgroup.wgsl",
    }
    scatter_nd {
        APPLY_EXCHANGE = "apply_exchange.wgsl",
        APPLY_FLOAT_ADD = "apply_float_add.wgsl",
        APPLY_INTEGER_ADD = "apply_integer_add.wgsl",
        APPLY_STORE = "apply_store.wgsl",
        BIN = "bin.wgsl",
        COMBINE = "combine.wgsl",
        COPY_TAIL = "copy_tail.wgsl",
        ELEMENT = "element.wgsl",
        FILL = "fill.wgsl",
        FLOAT = "float.wgsl",
        INTEGER = "integer.wgsl",
        MEAN = "mean.wgsl",
        REDUCE_ADD = "reduce_add.wgsl",
        REDUCE_MAX = "reduce_max.wgsl",
        REDUCE_MIN = "reduce_min.wgsl",
        REDUCE_MUL = "reduce_mul.wgsl",
        REDUCE_NONE = "reduce_none.wgsl",
        RESOLVE = "resolve.wgsl",
        SPREAD = "spread.wgsl",
        TARGET_ATOMIC = "target_atomic.wgsl",
        TARGET_PLAIN = "target_plain.wgsl",
        TILE = "tile.wgsl",
        U64 = "u64.wgsl",
        WALK = "walk.wgsl",
    }
}
