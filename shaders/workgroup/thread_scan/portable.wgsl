// Scans an item from each of the first `$THREADS` threads, a multiple of 16, in thread order and always
// with the same association. All threads call it, but the others get nothing of use.

#needs $Item, $identity, $combine, $THREADS
#import workgroup/thread

struct $Scanned {
    before: $Item,
    total: $Item,
}

const $RUN = 16u;
const $RUNS = $THREADS / $RUN;

// Each run of items is followed by its total, which also spreads the runs over the memory banks.
var<workgroup> $runs: array<array<$Item, $RUN + 1u>, $RUNS>;

// Holds barriers, and needs another between two calls.
fn $scan(item: $Item) -> $Scanned {
    let own_run = min(ups_thread / $RUN, $RUNS - 1u);
    if ups_thread < $THREADS {
        $runs[own_run][ups_thread % $RUN] = item;
    }
    workgroupBarrier();

    if ups_thread < $RUNS {
        var running = $identity();
        for (var i = 0u; i < $RUN; i++) {
            let next = $runs[ups_thread][i];
            $runs[ups_thread][i] = running;
            running = $combine(running, next);
        }
        $runs[ups_thread][$RUN] = running;
    }
    workgroupBarrier();

    var scanned = $Scanned($identity(), $identity());
    for (var run = 0u; run < $RUNS; run++) {
        if run == own_run {
            scanned.before = scanned.total;
        }
        scanned.total = $combine(scanned.total, $runs[run][$RUN]);
    }
    scanned.before = $combine(scanned.before, $runs[own_run][ups_thread % $RUN]);
    return scanned;
}
