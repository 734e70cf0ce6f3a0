// Settles bare keys of one word, whose ties need no order. They are staged bin by bin, and neighbours
// then swap, at even and odd places by turns. A bin of n keys is in order after n such rounds.
//
//   the stage   | a margin of zeros | the sortable keys | all ones, for a run and a margin |

#needs ups_window, ups_destination
#import radix_sort/bins
#import radix_sort/values

// A thread takes a run of places through so many rounds in its registers. A key moves by one place a
// round, so it reads a margin as wide on each side. Both are even, so that all threads pair alike.
const UPS_MARGIN = UPS_SHORT_BIN;
const UPS_RUN = UPS_ITEMS + UPS_ITEMS % 2u;
const_assert UPS_MARGIN % 2u == 0u;
const UPS_SEEN = UPS_RUN + 2u * UPS_MARGIN;
const UPS_SEEN_PAIRS = UPS_SEEN / 2u;
const UPS_SETTLING_WORDS = UPS_TILE + UPS_SEEN;

// It ends with a barrier.
fn ups_stage_by_bins(keys: array<UpsKey, UPS_ITEMS>) {
    ups_start_bins(false);
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // Only subgroups that misbehave can put a bin past the tile.
        slots[i] = min(ups_bin_start(ups_bin_of_key(ups_scaled[i])) + ups_turns[i], UPS_TILE - 1u);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_stage_put(UPS_MARGIN + slots[i], ups_key_counted_bits(keys[i])[0]);
        }
    }
    if ups_thread < UPS_MARGIN {
        ups_stage_put(ups_thread, 0u);
    }
    if ups_thread < UPS_RUN + UPS_MARGIN {
        ups_stage_put(UPS_MARGIN + ups_window.len + ups_thread, ~0u);
    }
    workgroupBarrier();
}

// It ends with a barrier.
fn ups_swap_neighbours() {
    let first = ups_thread * UPS_RUN;
    var seen: array<u32, UPS_SEEN>;
    if first < ups_window.len {
        for (var i = 0u; i < UPS_SEEN; i++) { // unroll
            seen[i] = ups_stage_get(first + i);
        }
        for (var round = 0u; round < UPS_MARGIN; round++) { // unroll
            for (var pair = 0u; pair < UPS_SEEN_PAIRS; pair++) { // unroll
                let left = 2u * pair + round % 2u;
                let right = min(left + 1u, UPS_SEEN - 1u);
                let lower = min(seen[left], seen[right]);
                seen[right] = max(seen[left], seen[right]);
                seen[left] = lower;
            }
        }
    }
    workgroupBarrier();
    if first < ups_window.len {
        for (var i = 0u; i < UPS_RUN; i++) { // unroll
            ups_stage_put(first + UPS_MARGIN + i, seen[UPS_MARGIN + i]);
        }
    }
    workgroupBarrier();
}

fn ups_settle(keys: array<UpsKey, UPS_ITEMS>, longest_bin: u32) {
    ups_stage_by_bins(keys);
    for (var rounds = 0u; rounds < longest_bin; rounds += UPS_MARGIN) {
        ups_swap_neighbours();
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let key = ups_key_restored(UpsKey(ups_stage_get(UPS_MARGIN + ups_striped(i))));
        if ups_has_destination(i) {
            ups_set_target_word(false, ups_destination(i), key[0]);
        }
    }
}
