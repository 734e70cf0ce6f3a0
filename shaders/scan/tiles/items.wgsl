// The tile of a scan. It lives striped in registers, which a GPU has far more of than workgroup
// memory, and from the far end if the scan goes backwards. It is scanned in UPS_ROUNDS rounds, each of
// which passes through workgroup memory to give a thread UPS_RUN_LENGTH consecutive elements.

#needs UPS_ROUNDS, UPS_RUN_LENGTH
#import scan/kernel
#import scan/tile
#import workgroup/load as ups_in: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_scanned_place, read = ups_hold
#import workgroup/store as ups_out: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_scanned_place, write = ups_let_go
#import workgroup/exchange as ups_round: Item = UpsHeld, ITEMS = UPS_RUN_LENGTH
#import workgroup/scan as ups_round: Item = UpsItem, WORDS = UPS_ITEM_WORDS, ITEMS = UPS_RUN_LENGTH,
    identity = ups_identity, combine = ups_combine, result = ups_result
#import scan/marks/*

fn ups_hold(index: u32, i: u32) -> UpsHeld {
    return ups_unmarked(ups_load(index), i);
}

fn ups_let_go(index: u32, value: UpsHeld, i: u32) {
    ups_store(index, ups_combine(ups_before_tile, ups_marked(value, i)));
}

fn ups_scanned_place(i: u32) -> u32 {
    let place = ups_striped(i);
    return select(place, UPS_TILE - 1u - place, UPS_REVERSE);
}

fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    if span.len > 0u {
        ups_in_load(held, span);
    }
    ups_in_pad(held, span.len, ups_held_part(ups_unless_empty(ups_identity(), ups_count() == 0u)));
    ups_pad_marks(span.len);
}

fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    var carry = ups_identity();
    var values: array<UpsHeld, UPS_RUN_LENGTH>;
    ups_block_marks();
    for (var round = 0u; round < UPS_ROUNDS; round++) { // unroll
        for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
            ups_round_put_striped(i, (*held)[round * UPS_RUN_LENGTH + i]);
        }
        ups_round_get_blocked(&values);
        carry = ups_scan_round(&values, round, carry);
        ups_round_put_blocked(&values);
        for (var i = 0u; i < UPS_RUN_LENGTH; i++) { // unroll
            (*held)[round * UPS_RUN_LENGTH + i] = ups_round_get_striped(i);
        }
    }
    ups_stripe_marks();
    return carry;
}

fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    ups_before_tile = before_tile;
    ups_out_store(held, span);
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_round_totals_threads_scan(item).total;
}
