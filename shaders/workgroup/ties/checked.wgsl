// Ranks a digit by one atomic, at a fraction of the cost of a ballot for each bit. Some hardware takes
// the lanes in the stable order. No spec says so: every tile is checked, and mended if not. The
// counters have room for the tile.

#needs $ITEMS, $counters, $place, $any_rank, $IS_STRESSED, $note_mending
#import workgroup/thread
#import workgroup/vote/* as $is_disordered: word = $is_disordered

const $TILE = UPS_THREADS * $ITEMS;
// Consecutive slots. An odd number spreads the threads over the memory banks.
const $CHECKED_EACH = $ITEMS | 1u;

var<workgroup> $is_disordered: atomic<u32>;

fn $ranks(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    atomicStore(&$is_disordered, 0u);
    var ranks: array<u32, $ITEMS>;
    for (var turn = 0u; turn < $ITEMS; turn++) { // unroll
        // Tests take the digits backwards, to show the mending at work.
        let i = select(turn, $ITEMS - 1u - turn, $IS_STRESSED);
        ranks[i] = $any_rank(digits[i]);
    }
    return ranks;
}

// The stable slot of a digit, which can be out of order only with digits of its own subgroup.
fn $mended(slot: u32) -> u32 {
    let own = atomicLoad(&$counters[slot]);
    let reach = $ITEMS * ups_lanes;
    var mended = slot;
    for (var other = slot - min(slot, reach); other < min(slot + reach, $TILE); other++) {
        let tag = atomicLoad(&$counters[other]);
        mended += u32(other > slot && tag < own) - u32(other < slot && tag > own);
    }
    return min(mended, $TILE - 1u);
}

// Starts and ends with the counters free.
fn $settle(slots: ptr<function, array<u32, $ITEMS>>, digits: array<u32, $ITEMS>) {
    // In a stable order these tags rise from each slot to the next.
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        atomicStore(&$counters[(*slots)[i]], digits[i] * 0x10000u + $place(i));
    }
    workgroupBarrier();
    var is_disordered = false;
    let first = min(ups_thread * $CHECKED_EACH, $TILE - 1u - $CHECKED_EACH);
    var tag = atomicLoad(&$counters[first]);
    for (var i = 0u; i < $CHECKED_EACH; i++) { // unroll
        let next = atomicLoad(&$counters[first + i + 1u]);
        is_disordered |= tag > next;
        tag = next;
    }
    if is_disordered {
        atomicStore(&$is_disordered, 1u);
    }
    if $is_disordered_outcome() != 0u {
        $note_mending();
        // One copy of the search serves all digits: each takes its turn at the front.
        for (var turn = 0u; turn < $ITEMS; turn++) {
            let mended = $mended((*slots)[0]);
            for (var i = 0u; i < $ITEMS; i++) { // unroll
                (*slots)[i] = select((*slots)[(i + 1u) % $ITEMS], mended, i == $ITEMS - 1u);
            }
        }
        workgroupBarrier();
    }
}
