// Finds the slot of each of a tile's digits in their stable order. Threads form groups, each with a
// consecutive part of the tile, striped within the group. The steps, with a barrier after each line:
//
//   $clear
//   $in_groups
//   $count, $start
//   $slots
//
// `$counters` is an array of atomics, which is free again afterwards. It has `$group_WORDS` words, which
// are fewer where that helps them into `$ROOM`:
//
//   | counters of group 0 | counters of group 1 | ...      one for each value of `$BITS` bits

#needs $BITS, $ITEMS, $counters, $ROOM
#import workgroup/thread
#import workgroup/groups/* as $group: VALUES = $VALUES
#import workgroup/ties/* as $ties: place = $place, rank = $group_rank, any_rank = $group_any_rank
#import workgroup/sums as $sums: WORDS = 1u, THREADS = $SUMMING_THREADS

const $VALUES = 1u << $BITS;
const $OWNED = ($VALUES + UPS_THREADS - 1u) / UPS_THREADS;
const $CLEARED_EACH = ($group_WORDS + UPS_THREADS - 1u) / UPS_THREADS;
// Whole subgroups, of any size.
const $SUMMING_THREADS = min(UPS_THREADS, max($VALUES, 128u));

// Where this thread's i-th digit lies in the tile.
fn $place(i: u32) -> u32 {
    return ($group_index() * $ITEMS + i) * $group_size() + $group_member();
}

// The values that this thread looks after, if they are below `$VALUES`.
fn $owned_value(i: u32) -> u32 {
    return ups_thread * $OWNED + i;
}

fn $clear() {
    for (var i = 0u; i < $CLEARED_EACH; i++) { // unroll
        if ups_striped(i) < $group_rows() * $VALUES {
            atomicStore(&$counters[ups_striped(i)], 0u);
        }
    }
}

// Each digit's rank among the equal ones of its group.
fn $in_groups(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    return $ties_ranks(digits);
}

// How often the tile has each owned value.
fn $count() -> array<u32, $OWNED> {
    var counts: array<u32, $OWNED>;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        if $owned_value(i) < $VALUES {
            for (var row = 0u; row < $group_rows(); row++) {
                counts[i] += $group_total(atomicLoad(&$counters[row * $VALUES + $owned_value(i)]));
            }
        }
    }
    return counts;
}

// Turns each group's counters into where its digits start. Returns where each owned value starts.
fn $start(counts: array<u32, $OWNED>) -> array<u32, $OWNED> {
    var own = 0u;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        own += counts[i];
    }
    var start = $sums_word_before(own);
    var starts: array<u32, $OWNED>;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        starts[i] = start;
        if $owned_value(i) < $VALUES {
            for (var row = 0u; row < $group_rows(); row++) {
                let counter = atomicLoad(&$counters[row * $VALUES + $owned_value(i)]);
                atomicStore(&$counters[row * $VALUES + $owned_value(i)], $group_starts(counter, start));
                start += $group_total(counter);
            }
        }
    }
    return starts;
}

// Ends with its own barrier.
fn $slots(digits: array<u32, $ITEMS>, ranks: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    var slots: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        // Only subgroups that misbehave can rank a digit past the tile.
        slots[i] = min(ranks[i] + $group_start(digits[i]), UPS_THREADS * $ITEMS - 1u);
    }
    workgroupBarrier();
    $ties_settle(&slots, digits);
    return slots;
}
