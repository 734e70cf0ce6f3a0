// The WGSL of `Collectives::rank` in the crate upsweep-workgroup, whose documentation describes the public functions.
// The user's tile is blocked, but workgroup/rank.wgsl has an arrangement of its own. So the digits are permuted into
// that arrangement and ranked, and their slots are permuted back. The permutations and the ranking's counters share one
// array of workgroup memory.

#needs $BITS   // The number of bits in a digit.
#needs $ITEMS  // The number of digits in each thread.
#needs $ranks  // The public name of the function.
#import workgroup/rank as $ranking: counters = $stage_words, ROOM = UPS_THREADS*$ITEMS
#import workgroup/stage_atomic as $stage: WORDS = max(UPS_THREADS*$ITEMS,$ranking_COUNTER_WORDS)
#import workgroup/permute as $to_ranking: place = $ranking_place, put = $stage_put, get = $stage_get
#import workgroup/permute as $to_blocked: place = $blocked, put = $stage_put, get = $stage_get

// The position of this thread's i-th item in a blocked tile.
fn $blocked(i: u32) -> u32 {
    return ups_thread * $ITEMS + i;
}

fn $ranks(given: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    var digits: array<u32, $ITEMS>;
    var places: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        digits[i] = given[i] % $ranking_VALUES;
        places[i] = $blocked(i);
    }
    $to_ranking_permute(&digits, places);
    workgroupBarrier();
    $ranking_clear();
    workgroupBarrier();
    let in_groups = $ranking_in_groups(digits);
    workgroupBarrier();
    $ranking_start($ranking_count());
    workgroupBarrier();
    var slots = $ranking_slots(digits, in_groups);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        places[i] = $ranking_place(i);
    }
    $to_blocked_permute(&slots, places);
    return slots;
}
