// As portable.wgsl, by shuffles. An item is an array of `$WORDS` words.

#needs $Item, $WORDS, $identity, $combine, $THREADS
#import workgroup/thread

const $STEPS = 32u - countLeadingZeros(UPS_MAX_LANES - 1u);

struct $Scanned {
    before: $Item,
    total: $Item,
}

var<workgroup> $totals: array<$Item, $THREADS / UPS_MIN_LANES>;

// Word by word, because Tint shuffles no arrays.
fn $shuffle_up(item: $Item, distance: u32) -> $Item {
    var moved: $Item;
    for (var word = 0u; word < $WORDS; word++) { // unroll
        moved[word] = ups_word_of_earlier_lane(item[word], distance);
    }
    return moved;
}

// Holds a barrier, and needs another between two calls.
fn $scan(item: $Item) -> $Scanned {
    var through = item;
    for (var step = 0u; step < $STEPS; step++) { // unroll
        let distance = 1u << step;
        if distance < ups_lanes {
            let earlier = $shuffle_up(through, distance);
            if ups_lane >= distance {
                through = $combine(earlier, through);
            }
        }
    }
    if ups_lane == ups_lanes - 1u && ups_thread < $THREADS {
        $totals[ups_subgroup] = through;
    }
    let in_subgroup = $shuffle_up(through, 1u);
    workgroupBarrier();

    var scanned = $Scanned($identity(), $identity());
    if ups_thread < $THREADS {
        // Browsers slow down a loop whose bound is no constant.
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
