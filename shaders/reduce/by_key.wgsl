// Reduces each run of equal keys to one result. This file is a kind of tile (see scan/tile.wgsl): the scan's kernels
// run it, on the `keyed` items of scan/operator.wgsl, and so tell each tile how many runs end before it and what the
// run that enters it has gathered so far.
//
//   1. `ups_scan_tile` goes through the tile in UPS_ROUNDS rounds. In each, a thread reduces UPS_ROUND_ITEMS
//      consecutive elements, and the threads' items are scanned. The total and the last index of each run that ends in
//      the tile are staged in workgroup memory. The elements are not kept, so the tile can be long.
//   2. The kernel finds what precedes the tile.
//   3. `ups_store_tile` adds that to the first run, and stores the staged runs, neighbouring threads taking
//      neighbouring runs. If the tile has more runs than could be staged, it goes through the rounds again and stores
//      in batches.

// UPS_STAGED_RUNS is the number of runs that workgroup memory holds.
#needs UPS_ROUNDS, UPS_ROUND_ITEMS, UPS_STAGED_RUNS
#import scan/tile
#import reduce/result
#import workgroup/thread_scan as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine
#import workgroup/broadcast as ups_runs_ended: WORDS = 1u

#if scan_kernel == single_pass
#import scan/single_pass
#else
#import scan/two_pass
#endif

const_assert UPS_ROUND_ITEMS < 32u;
// The number of elements in a round.
const UPS_ROUND = UPS_THREADS * UPS_ROUND_ITEMS;

// The kernels declare an array of these for the tile, which this kind of tile leaves unused.
alias UpsHeld = UpsValue;

// Receives the key of each run.
@group(0) @binding(13) var<storage, read_write> ups_unique: array<u32>;

// The total of each staged run, and the index of its last element. The indices are atomic because every thread reads
// the last of them, and Metal may move a plain read of it above a barrier.
var<workgroup> ups_run_totals: array<UpsValue, UPS_STAGED_RUNS>;
var<workgroup> ups_run_lasts: array<atomic<u32>, UPS_STAGED_RUNS>;

var<private> ups_held_span: UpsSpan;
var<private> ups_tile_total: UpsItem;

// This thread's elements in the current round, their values, and a bit for each one that ends a run.
var<private> ups_own: UpsSpan;
var<private> ups_own_values: array<UpsValue, UPS_ROUND_ITEMS>;
var<private> ups_own_ends: u32;

// ---- One round ----

// Loads this thread's elements. The input's last element always ends a run. Places past it repeat that element, and
// form a run that never ends and so is never stored.
fn ups_load_round(span: UpsSpan, round: u32) {
    ups_own = ups_part(span, round * UPS_ROUND + ups_thread * UPS_ROUND_ITEMS, UPS_ROUND_ITEMS);
    ups_own_ends = 0u;
    if ups_own.len > 0u {
        let last = ups_count() - 1u;
        for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
            let index = min(ups_own.first + i, last);
            ups_own_values[i] = ups_value(ups_load_element(index));
            ups_own_ends |= select(0u, 1u << i, ups_keys_differ(index, min(ups_own.first + (i + 1u), last)));
        }
        ups_own_ends |= select(0u, 1u << (ups_own.len - 1u), ups_own.first + ups_own.len > last);
    }
}

fn ups_ends_run(i: u32) -> bool {
    return (ups_own_ends & (1u << i)) != 0u;
}

// Reduces this thread's elements to one item, and scans the items of all threads. It includes the barrier that is
// needed between two scans.
fn ups_scan_own() -> ups_threads_Scanned {
    var open = ups_value_identity();
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        open = ups_select_value(
            ups_value_combine(open, ups_own_values[i]),
            ups_value(ups_initial()),
            select(0u, ~0u, ups_ends_run(i)),
        );
    }
    var item = ups_bare_item(open);
    item[UPS_ENDED] = countOneBits(ups_own_ends);
    item = ups_opened_at(item, select(0u, ups_own.first + firstLeadingBit(ups_own_ends) + 1u, ups_own_ends != 0u));
    workgroupBarrier();
    return ups_threads_scan(item);
}

// ---- Staging and storing runs ----

fn ups_stage_run(slot: u32, total: UpsValue, last: u32) {
    if slot < UPS_STAGED_RUNS {
        ups_run_totals[slot] = total;
        atomicStore(&ups_run_lasts[slot], last);
    }
}

// Stages the runs that end among this thread's elements, given the item `before` them. Only the UPS_STAGED_RUNS runs
// that follow the first `skipped` have a slot.
fn ups_stage_own_runs(before: UpsItem, skipped: u32) {
    if (before[UPS_ENDED] >= skipped + UPS_STAGED_RUNS)
        | (before[UPS_ENDED] + countOneBits(ups_own_ends) <= skipped) {
        return;
    }
    var open = ups_value(before);
    // For a skipped run this wraps around to a large number, which has no slot.
    var slot = before[UPS_ENDED] - skipped;
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        open = ups_value_combine(open, ups_own_values[i]);
        if ups_ends_run(i) {
            ups_stage_run(slot, open, ups_own.first + i);
            open = ups_value(ups_initial());
            slot++;
        }
    }
}

// Stores the first `runs` staged runs, as far as the outputs' capacity allows. The first of them continues the run that
// is open in `before`. If every slot was used, the result is what precedes the next batch.
fn ups_store_staged_runs(before: UpsItem, runs: u32) -> UpsItem {
    let first_run = min(before[UPS_ENDED], ups_params.capacity);
    for (var slot = ups_thread; slot < min(runs, ups_params.capacity - first_run); slot += UPS_THREADS) {
        var total = ups_run_totals[slot];
        var start = atomicLoad(&ups_run_lasts[max(slot, 1u) - 1u]) + 1u;
        if slot == 0u {
            total = ups_value_combine(ups_value(before), total);
            start = ups_open_from(before);
        }
        ups_store_line_result(first_run + slot, total, start);
        let last = min(atomicLoad(&ups_run_lasts[slot]), ups_params.count_limit - 1u);
        for (var word = 0u; word < UPS_KEY_WORDS; word++) {
            ups_unique[ups_params.unique_at + (first_run + slot) * UPS_KEY_WORDS + word] = ups_key_word(last, word);
        }
    }
    var after = ups_identity();
    after[UPS_ENDED] = before[UPS_ENDED] + runs;
    return ups_opened_at(after, atomicLoad(&ups_run_lasts[UPS_STAGED_RUNS - 1u]) + 1u);
}

// Returns the number of runs that have ended in `total`, as a uniform value that may guard a barrier. It is a barrier.
fn ups_uniform_run_count(total: UpsItem) -> u32 {
    if ups_is_leader {
        ups_runs_ended_put(0u, min(total[UPS_ENDED], UPS_TILE));
    }
    return ups_runs_ended_get()[0];
}

// ---- The tile ----

// The elements are loaded round by round, so this only notes where they are.
fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    ups_held_span = span;
}

// Step 1.
fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    ups_tile_total = ups_identity();
    for (var round = 0u; round < UPS_ROUNDS; round++) {
        ups_load_round(ups_held_span, round);
        let scanned = ups_scan_own();
        ups_stage_own_runs(ups_combine(ups_tile_total, scanned.before), 0u);
        ups_tile_total = ups_combine(ups_tile_total, scanned.total);
    }
    return ups_tile_total;
}

// Step 3.
fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    let runs = ups_uniform_run_count(ups_tile_total);
    if runs <= UPS_STAGED_RUNS {
        ups_store_staged_runs(before_tile, runs);
        return;
    }
    // Not all the runs could be staged, so load the elements again.
    var before_round = before_tile;
    for (var round = 0u; round < UPS_ROUNDS; round++) {
        ups_load_round(span, round);
        let scanned = ups_scan_own();
        let round_runs = ups_uniform_run_count(scanned.total);
        var before = before_round;
        for (var done = 0u; done < round_runs; done += UPS_STAGED_RUNS) {
            ups_stage_own_runs(scanned.before, done);
            workgroupBarrier();
            before = ups_store_staged_runs(before, min(round_runs - done, UPS_STAGED_RUNS));
            workgroupBarrier();
        }
        before_round = ups_combine(before_round, scanned.total);
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
