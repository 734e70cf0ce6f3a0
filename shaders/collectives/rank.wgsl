// The function of `Collectives::rank`. The digits go to the ranking's own arrangement, and their slots
// come back from it.

#needs $BITS, $ITEMS, $ranks
#import workgroup/rank as $ranking: counters = $stage_words, ROOM = UPS_THREADS*$ITEMS
#import workgroup/stage_atomic as $stage: WORDS = max(UPS_THREADS*$ITEMS,$ranking_group_WORDS)
#import workgroup/permute as $there: place = $ranking_place, put = $stage_put, get = $stage_get
#import workgroup/permute as $back: place = $blocked, put = $stage_put, get = $stage_get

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
    $there_permute(&digits, places);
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
    $back_permute(&slots, places);
    return slots;
}
