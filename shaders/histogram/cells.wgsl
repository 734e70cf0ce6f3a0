// The counters that both of the histogram's kernels add to. A *cell* is one counter of the result: a bin of one channel
// of one row. Cells are numbered as in a `[rows, channels, bins]` tensor. A workgroup adds to counters of its own in
// workgroup memory, and at its end adds those to the *totals*, with global atomics.
//
// What an element adds is its *amount*, which is 1 or a weight; see `weights.wgsl`.

#needs UPS_LOCAL_CELL_WORDS  // The words of workgroup memory for the workgroup's own counters.
#import histogram/weights
#import core/u64
#import core/counters as ups_totals: atomics = ups_counts, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import core/counters as ups_local_counters: atomics = ups_local_cells, WORDS = UPS_AMOUNT_WORDS,
    KEEPS_MOST = UPS_FINDS_PEAKS

// Whether a thread first adds up those of its elements that share a cell with its first one. Runs of equal values
// then do not queue for one atomic.
override UPS_JOINS_EQUAL: bool = false;

// The totals, which all workgroups add to. With float weights this is scratch, for the peaks or the sums.
@group(0) @binding(3) var<storage, read_write> ups_counts: array<atomic<u32>>;

var<workgroup> ups_local_cells: array<atomic<u32>, UPS_LOCAL_CELL_WORDS>;

// Adds to a cell of the totals. Skipping zeros saves atomics, and also keeps the index in range: a flush may visit
// cells that do not exist, and their amounts are always zero.
fn ups_add_to_total(cell: u32, amount: vec2u) {
    if !ups_is_zero(amount) {
        ups_totals_add(ups_params.counts_at + cell * UPS_AMOUNT_WORDS, amount);
    }
}
