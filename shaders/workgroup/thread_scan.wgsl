// Exclusive scan of one item from each thread, in thread order. The workgroup's reduce, scan and sums build on it.
//
// Items are always combined in the same grouping, with the earlier one on the left. So the operator need not commute,
// and sums of floats are repeatable.
//
// All threads call `$scan` together. It contains barriers but does not start with one, so the caller must put a barrier
// between two calls. The results are meaningful only in the first `$THREADS` threads.

#needs $Item      // The type of an item. With subgroups, it must be an array of words.
#needs $identity  // fn() -> Item: the identity of the operator.
#needs $combine   // fn(earlier: Item, later: Item) -> Item: an associative operator.
#needs $THREADS   // How many threads, from thread 0, have an item: a multiple of 16 and of any subgroup size in use.
#import workgroup/thread

struct $Scanned {
    // The total of the items of all earlier threads.
    before: $Item,
    // The total of all the items.
    total: $Item,
}

#if subgroups == unused
// Without subgroups this is a raking scan, as in CUB. The items are cut into runs of 16, and one thread scans each run.
const $RUN = 16u;
const $RUNS = $THREADS / $RUN;

// Each run is followed by its total. The odd stride also keeps the raking threads in different memory banks.
var<workgroup> $runs: array<array<$Item, $RUN + 1u>, $RUNS>;

fn $scan(item: $Item) -> $Scanned {
    // 1. Every thread writes its item to workgroup memory.
    let own_run = min(ups_thread / $RUN, $RUNS - 1u);
    if ups_thread < $THREADS {
        $runs[own_run][ups_thread % $RUN] = item;
    }
    workgroupBarrier();

    // 2. One thread for each run scans that run in place.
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

    // 3. Every thread adds up the runs' totals, and notes the sum when it reaches its own run.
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
#else
#needs $WORDS  // The number of words in an item.

// The steps that a scan of the largest subgroup takes: log2 of its size.
const $STEPS = 32u - countLeadingZeros(UPS_MAX_LANES - 1u);

// The total of each subgroup.
var<workgroup> $totals: array<$Item, $THREADS / UPS_MIN_LANES>;

// Returns the item of the lane `distance` before this one. It goes word by word, because Tint cannot shuffle an array.
fn $shuffle_up(item: $Item, distance: u32) -> $Item {
    var moved: $Item;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        moved[word] = ups_subgroup_shuffle_up(item[word], distance);
    }
    return moved;
}

fn $scan(item: $Item) -> $Scanned {
    // 1. Each subgroup makes an inclusive Kogge-Stone scan of its items, by shuffles.
    var inclusive = item;
    for (var step = 0u; step < $STEPS; step++) { // unroll
        let distance = 1u << step;
        if distance < ups_lanes {
            let earlier = $shuffle_up(inclusive, distance);
            if ups_lane >= distance {
                inclusive = $combine(earlier, inclusive);
            }
        }
    }

    // 2. The last lane writes the subgroup's total to workgroup memory. One more shuffle makes the scan exclusive.
    if ups_lane == ups_lanes - 1u && ups_thread < $THREADS {
        $totals[ups_subgroup] = inclusive;
    }
    let in_subgroup = $shuffle_up(inclusive, 1u);
    workgroupBarrier();

    // 3. Every thread adds up the subgroups' totals, and notes the sum when it reaches its own subgroup.
    var scanned = $Scanned($identity(), $identity());
    if ups_thread < $THREADS {
        // The loop has a constant bound and a `break`, because browsers slow down a loop whose bound is not constant.
        for (var subgroup = 0u; subgroup < $THREADS / UPS_MIN_LANES; subgroup++) {
            if subgroup * ups_lanes >= $THREADS {
                break;
            }
            if subgroup == ups_subgroup {
                scanned.before = scanned.total;
            }
            scanned.total = $combine(scanned.total, $totals[subgroup]);
        }
        if ups_lane > 0u {
            scanned.before = $combine(scanned.before, in_subgroup);
        }
    }
    return scanned;
}
#endif
