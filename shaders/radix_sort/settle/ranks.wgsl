// Settles any elements: each key counts the lower tags in its bin, so ties keep their order.

#import radix_sort/bins
#import radix_sort/move

const UPS_COMPARED_UNROLLED = 4u;
// After subgroups that misbehave, a search may overrun the tile.
const UPS_SETTLING_WORDS = UPS_TILE * UPS_KEY_WORDS + UPS_LONG_BIN;

// A key's bin and its turn there, in one register: the bin's start, its length and the turn.
fn ups_seat_in_bin(bin: u32, turn: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    let odd = ((word << 16u) & 0xff0000u) + (word & 0xffffff00u);
    let even = (word & 0xffff0000u) + ((word << 8u) & 0xff00u);
    // Only subgroups that misbehave can put a bin past the tile.
    return min(select(even, odd, bin % 2u == 1u) + turn, UPS_TILE << 16u);
}

fn ups_slot_in(bin: UpsSpan, tag: UpsKey) -> u32 {
    var slot = bin.first;
    for (var other = 0u; other < UPS_COMPARED_UNROLLED; other++) { // unroll
        // Most keys are alone. Their loads would only add to the conflicts between memory banks.
        var seen = tag;
        if bin.len > max(other, 1u) {
            seen = ups_tags_staged(bin.first + other);
        }
        slot += u32(ups_key_is_less(seen, tag));
    }
    for (var other = UPS_COMPARED_UNROLLED; other < bin.len; other++) {
        slot += u32(ups_key_is_less(ups_tags_staged(bin.first + other), tag));
    }
    return slot;
}

fn ups_slots_in_bins(scaled: array<UpsKey, UPS_ITEMS>, turns: array<u32, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    ups_start_bins(true);
    var seats: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        seats[i] = ups_seat_in_bin(ups_bin_of_key(scaled[i]), turns[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_tags_stage((seats[i] >> 16u) + seats[i] % UPS_LONG_BIN, ups_tagged(scaled[i], i));
        }
    }
    workgroupBarrier();
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // Padding stays where it is.
        slots[i] = ups_striped(i);
        if ups_has_destination(i) {
            slots[i] = ups_slot_in(UpsSpan(seats[i] >> 16u, (seats[i] >> 8u) % UPS_LONG_BIN), ups_tagged(scaled[i], i));
        }
    }
    return slots;
}

fn ups_settle(keys: array<UpsKey, UPS_ITEMS>, longest_bin: u32) {
    ups_slots = ups_slots_in_bins(ups_scaled, ups_turns);
    // Asked for now, the values arrive while the keys move.
    var values: array<u32, UPS_ITEMS>;
    if UPS_PAYLOAD_WORDS > 0u {
        values = ups_load_words(true, 0u);
    }
    if ups_params.keeps_keys != 0u {
        for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
            var words: array<u32, UPS_ITEMS>;
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                words[i] = keys[i][word];
            }
            ups_store_words(false, word, words);
        }
    }
    ups_move_the_rest(values);
}
