// Reports on consecutive runs. They pass through workgroup memory, so that neighbouring threads store
// neighbouring runs.

#needs UPS_REPORTS, UPS_ENDED, UPS_OPEN_FROM
#import scan/keys
#import scan/outcome/*
#import workgroup/thread

@group(0) @binding(13) var<storage, read_write> ups_unique: array<u32>;

var<workgroup> ups_run_totals: array<UpsValue, UPS_REPORTS>;
// Atomic because every thread reads the last word, and Metal may move a plain read of it above a barrier.
var<workgroup> ups_run_lasts: array<atomic<u32>, UPS_REPORTS>;

fn ups_file_report(slot: u32, total: UpsValue, last: u32) {
    if slot < UPS_REPORTS {
        ups_run_totals[slot] = total;
        atomicStore(&ups_run_lasts[slot], last);
    }
}

// Stores the first `reports`, of which the first goes on from the run that is open in `before`. If they
// are all that there is room for, it returns what precedes the next ones.
fn ups_store_reports(before: UpsItem, reports: u32) -> UpsItem {
    let first_run = min(before[UPS_ENDED], ups_params.room);
    for (var slot = ups_thread; slot < min(reports, ups_params.room - first_run); slot += UPS_THREADS) {
        var total = ups_run_totals[slot];
        var start = atomicLoad(&ups_run_lasts[max(slot, 1u) - 1u]) + 1u;
        if slot == 0u {
            total = ups_value_combine(ups_value(before), total);
            start = before[UPS_OPEN_FROM];
        }
        ups_put_outcome(first_run + slot, total, start);
        let last = min(atomicLoad(&ups_run_lasts[slot]), ups_params.count_limit - 1u);
        for (var word = 0u; word < UPS_KEY_WORDS; word++) {
            ups_unique[ups_params.unique_at + (first_run + slot) * UPS_KEY_WORDS + word] = ups_key_word(last, word);
        }
    }
    var after = ups_identity();
    after[UPS_ENDED] = before[UPS_ENDED] + reports;
    after[UPS_OPEN_FROM] = atomicLoad(&ups_run_lasts[UPS_REPORTS - 1u]) + 1u;
    return after;
}
