// Scans an item from each of the first UPS_SCANNING_THREADS threads, in thread order and always with
// the same association. All threads call it, but the others get nothing of use.
// Needs UpsItem, ups_identity and ups_combine.

struct UpsScanned {
    before: UpsItem,
    total: UpsItem,
}

const UPS_RUN = 16u;
const UPS_RUNS = UPS_SCANNING_THREADS / UPS_RUN;

// Each run of items is followed by its total, which also spreads the runs over the memory banks.
var<workgroup> ups_runs: array<array<UpsItem, UPS_RUN + 1u>, UPS_RUNS>;

// Holds barriers, and needs another between two calls.
fn ups_workgroup_scan(item: UpsItem) -> UpsScanned {
    let own_run = min(ups_thread / UPS_RUN, UPS_RUNS - 1u);
    if ups_thread < UPS_SCANNING_THREADS {
        ups_runs[own_run][ups_thread % UPS_RUN] = item;
    }
    workgroupBarrier();

    if ups_thread < UPS_RUNS {
        var running = ups_identity();
        for (var i = 0u; i < UPS_RUN; i++) {
            let next = ups_runs[ups_thread][i];
            ups_runs[ups_thread][i] = running;
            running = ups_combine(running, next);
        }
        ups_runs[ups_thread][UPS_RUN] = running;
    }
    workgroupBarrier();

    var scanned = UpsScanned(ups_identity(), ups_identity());
    for (var run = 0u; run < UPS_RUNS; run++) {
        if run == own_run {
            scanned.before = scanned.total;
        }
        scanned.total = ups_combine(scanned.total, ups_runs[run][UPS_RUN]);
    }
    scanned.before = ups_combine(scanned.before, ups_runs[own_run][ups_thread % UPS_RUN]);
    return scanned;
}
