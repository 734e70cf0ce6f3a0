// The tile of a reduction by key. It holds no elements while it waits for earlier tiles, only a report
// on each run that ends in it, so it can be long. It takes UPS_ROUNDS rounds, in each of which a thread
// walks UPS_RUN_LENGTH consecutive elements. If its runs are too many for the reports, it takes the
// rounds again once it knows what precedes them, and stores their reports as it goes.

#needs UPS_ROUNDS, UPS_RUN_LENGTH
#import scan/tile
#import scan/keys
#import scan/element/*
#import scan/reports
#import workgroup/thread_scan/* as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine
#import workgroup/broadcast/* as ups_runs_ended: WORDS = 1u

const_assert UPS_RUN_LENGTH < 32u;
const UPS_ROUND = UPS_THREADS * UPS_RUN_LENGTH;

alias UpsHeld = UpsValue;

var<private> ups_held_span: UpsSpan;
var<private> ups_tile_total: UpsItem;

// This thread's elements in the round at hand, and a bit for each that ends a run.
var<private> ups_own: UpsSpan;
var<private> ups_own_values: array<UpsValue, UPS_RUN_LENGTH>;
var<private> ups_own_ends: u32;


// What lies past the count joins a run that never ends.
fn ups_load_round(span: UpsSpan, round: u32) {
    ups_own = ups_part(span, round * UPS_ROUND + ups_thread * UPS_RUN_LENGTH, UPS_RUN_LENGTH);
    ups_own_ends = 0u;
    if ups_own.len > 0u {
        let last = ups_count() - 1u;
        for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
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

// It starts with a barrier.
fn ups_scan_own() -> ups_threads_Scanned {
    var open = ups_value_identity();
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        open = ups_choose(ups_value_combine(open, ups_own_values[i]), ups_value(ups_initial()), select(0u, ~0u, ups_ends_run(i)));
    }
    var item = ups_bare_item(open);
    item[UPS_ENDED] = countOneBits(ups_own_ends);
    item[UPS_OPEN_FROM] = select(0u, ups_own.first + firstLeadingBit(ups_own_ends) + 1u, ups_own_ends != 0u);
    workgroupBarrier();
    return ups_threads_scan(item);
}

// Files those of this thread's runs that are among the UPS_REPORTS after the first `skipped`.
fn ups_report_own(before: UpsItem, skipped: u32) {
    if (before[UPS_ENDED] >= skipped + UPS_REPORTS) | (before[UPS_ENDED] + countOneBits(ups_own_ends) <= skipped) {
        return;
    }
    var open = ups_value(before);
    // It wraps for the skipped ones.
    var slot = before[UPS_ENDED] - skipped;
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        open = ups_value_combine(open, ups_own_values[i]);
        if ups_ends_run(i) {
            ups_file_report(slot, open, ups_own.first + i);
            open = ups_value(ups_initial());
            slot++;
        }
    }
}

// The number of runs that have ended in `total`, as a uniform value. It is a barrier.
fn ups_agree_on_runs(total: UpsItem) -> u32 {
    if ups_is_leader {
        ups_runs_ended_put(0u, min(total[UPS_ENDED], UPS_TILE));
    }
    return ups_runs_ended_get()[0];
}

fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    ups_held_span = span;
}

fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    ups_tile_total = ups_identity();
    for (var round = 0u; round < UPS_ROUNDS; round++) {
        ups_load_round(ups_held_span, round);
        let scanned = ups_scan_own();
        ups_report_own(ups_combine(ups_tile_total, scanned.before), 0u);
        ups_tile_total = ups_combine(ups_tile_total, scanned.total);
    }
    return ups_tile_total;
}

fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    let runs = ups_agree_on_runs(ups_tile_total);
    if runs <= UPS_REPORTS {
        ups_store_reports(before_tile, runs);
        return;
    }
    var before_round = before_tile;
    for (var round = 0u; round < UPS_ROUNDS; round++) {
        ups_load_round(span, round);
        let scanned = ups_scan_own();
        let round_runs = ups_agree_on_runs(scanned.total);
        var before = before_round;
        for (var done = 0u; done < round_runs; done += UPS_REPORTS) {
            ups_report_own(scanned.before, done);
            workgroupBarrier();
            before = ups_store_reports(before, min(round_runs - done, UPS_REPORTS));
            workgroupBarrier();
        }
        before_round = ups_combine(before_round, scanned.total);
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
