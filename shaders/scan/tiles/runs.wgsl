// The tile of a reduction by key. A thread loads UPS_ITEMS consecutive elements, and walks them twice:
// for the item of item/keyed.wgsl and, once it knows what precedes them, to report the runs that end.
// The reports pass through workgroup memory, a turn of UPS_THREADS at a time, so that neighbouring
// threads store neighbouring runs.

#needs UPS_ENDED, UPS_OPEN_FROM
#import scan/tile
#import scan/keys
#import scan/element/*
#import scan/outcome/*
#import workgroup/thread_scan/* as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine

const_assert UPS_ITEMS <= 32u;

alias UpsHeld = UpsValue;

@group(0) @binding(13) var<storage, read_write> ups_unique: array<u32>;

var<private> ups_own_first: u32;
// A bit for each of this thread's elements that ends a run.
var<private> ups_own_ends: u32;
var<private> ups_before_thread: UpsItem;

var<workgroup> ups_runs_in_tile: u32;
// Each is a run's total, the index of its last element in place of UPS_ENDED, and its start.
var<workgroup> ups_reports: array<UpsItem, UPS_THREADS>;

// What lies past the count joins a run that never ends.
fn ups_load_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>, span: UpsSpan) {
    let own = ups_part(span, ups_thread * UPS_ITEMS, UPS_ITEMS);
    ups_own_first = own.first;
    ups_own_ends = 0u;
    if span.len > 0u {
        let last = ups_count() - 1u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ups_own_ends |= select(0u, 1u << i, ups_keys_differ(min(own.first + i, last), min(own.first + (i + 1u), last)));
        }
        ups_own_ends |= select(0u, 1u << (own.len - 1u), own.first + own.len > last);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            (*held)[i] = ups_value(ups_load_element(min(own.first + i, last)));
        }
    }
    ups_own_ends &= ups_low_bits(own.len);
}

fn ups_ends_run(i: u32) -> bool {
    return (ups_own_ends & (1u << i)) != 0u;
}

fn ups_scan_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>) -> UpsItem {
    var open = ups_value_identity();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        open = ups_choose(ups_value_combine(open, (*held)[i]), ups_value(ups_initial()), select(0u, ~0u, ups_ends_run(i)));
    }
    var item = ups_bare_item(open);
    item[UPS_ENDED] = countOneBits(ups_own_ends);
    item[UPS_OPEN_FROM] = select(0u, ups_own_first + firstLeadingBit(ups_own_ends) + 1u, ups_own_ends != 0u);
    workgroupBarrier();
    let scanned = ups_threads_scan(item);
    ups_before_thread = scanned.before;
    if ups_is_leader {
        ups_runs_in_tile = min(scanned.total[UPS_ENDED], UPS_TILE);
    }
    return scanned.total;
}

// `first_slot` is that of this thread's first run. It wraps if an earlier turn has taken that.
fn ups_report_runs(held: ptr<function, array<UpsValue, UPS_ITEMS>>, before: UpsItem, first_slot: u32) {
    var report = before;
    var slot = first_slot;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let start = report[UPS_OPEN_FROM];
        report = ups_bare_item(ups_value_combine(ups_value(report), (*held)[i]));
        report[UPS_ENDED] = ups_own_first + i;
        report[UPS_OPEN_FROM] = start;
        if ups_ends_run(i) {
            if slot < UPS_THREADS {
                ups_reports[slot] = report;
            }
            slot++;
            report = ups_initial();
            report[UPS_OPEN_FROM] = ups_own_first + i + 1u;
        }
    }
}

fn ups_store_run(run: u32, report: UpsItem) {
    ups_put_outcome(run, ups_value(report), report[UPS_OPEN_FROM]);
    let last = min(report[UPS_ENDED], ups_params.count_limit - 1u);
    for (var word = 0u; word < UPS_KEY_WORDS; word++) {
        ups_unique[ups_params.unique_at + run * UPS_KEY_WORDS + word] = ups_key_word(last, word);
    }
}

fn ups_store_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    let before = ups_combine(before_tile, ups_before_thread);
    let own_runs = UpsSpan(ups_before_thread[UPS_ENDED], countOneBits(ups_own_ends));
    let runs = workgroupUniformLoad(&ups_runs_in_tile);
    for (var done = 0u; done < runs; done += UPS_THREADS) {
        if (own_runs.first < done + UPS_THREADS) & (own_runs.first + own_runs.len > done) {
            ups_report_runs(held, before, own_runs.first - done);
        }
        workgroupBarrier();
        let report = ups_reports[ups_thread];
        workgroupBarrier();
        let run = before_tile[UPS_ENDED] + done + ups_thread;
        if (done + ups_thread < runs) & (run < ups_params.room) {
            ups_store_run(run, report);
        }
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
