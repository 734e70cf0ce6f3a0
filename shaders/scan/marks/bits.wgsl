// A tile holds its items' segment flags apart from their values, as bits. A word has those of one
// place in every round, so they pass through workgroup memory once for all rounds.

#needs UPS_ITEMS, UPS_TILE, UPS_ROUNDS, UPS_RUN_LENGTH, ups_scanned_place, ups_round_scan
#needs ups_round_put_striped, ups_round_get_blocked, ups_round_put_blocked, ups_round_get_striped
#import scan/operator

const_assert UPS_ROUNDS <= 32u;

alias UpsHeld = UpsValue;

var<private> ups_head_bits: array<u32, UPS_RUN_LENGTH>;

fn ups_held_part(item: UpsItem) -> UpsValue {
    return ups_value(item);
}

// Notes the flag of this thread's i-th item.
fn ups_unmarked(item: UpsItem, i: u32) -> UpsValue {
    let bit = 1u << (i / UPS_RUN_LENGTH);
    ups_head_bits[i % UPS_RUN_LENGTH] = (ups_head_bits[i % UPS_RUN_LENGTH] & ~bit) | (item[UPS_HEAD] & bit);
    return ups_value(item);
}

fn ups_marked(value: UpsValue, i: u32) -> UpsItem {
    let on_top = ups_head_bits[i % UPS_RUN_LENGTH] << (31u - i / UPS_RUN_LENGTH);
    return ups_item(value, bitcast<u32>(bitcast<i32>(on_top) >> 31u));
}

fn ups_pad_marks(len: u32) {
    if len < UPS_TILE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ups_head_bits[i % UPS_RUN_LENGTH] &= ~(u32(ups_scanned_place(i) >= len) << (i / UPS_RUN_LENGTH));
        }
    }
}

fn ups_word_as_value(word: u32) -> UpsValue {
    var value: UpsValue;
    value[0] = word;
    return value;
}

fn ups_block_marks() {
    var words: array<UpsValue, UPS_RUN_LENGTH>;
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        ups_round_put_striped(i, ups_word_as_value(ups_head_bits[i]));
    }
    ups_round_get_blocked(&words);
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        ups_head_bits[i] = words[i][0];
    }
    workgroupBarrier();
}

fn ups_stripe_marks() {
    var words: array<UpsValue, UPS_RUN_LENGTH>;
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        words[i] = ups_word_as_value(ups_head_bits[i]);
    }
    workgroupBarrier();
    ups_round_put_blocked(&words);
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        ups_head_bits[i] = ups_round_get_striped(i)[0];
    }
}

fn ups_scan_round(values: ptr<function, array<UpsValue, UPS_RUN_LENGTH>>, round: u32, carry: UpsItem) -> UpsItem {
    var items: array<UpsItem, UPS_RUN_LENGTH>;
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        items[i] = ups_marked((*values)[i], round * UPS_RUN_LENGTH + i);
    }
    let next_carry = ups_round_scan(&items, carry);
    for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
        (*values)[i] = ups_unmarked(items[i], round * UPS_RUN_LENGTH + i);
    }
    return next_carry;
}
