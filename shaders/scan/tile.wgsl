// A tile is the part of the input that one workgroup takes. The kernels in single_pass.wgsl and two_pass.wgsl keep
// it in a per-thread array of `UpsHeld`, and work on it through four functions:
//
//   ups_load_tile(&held, span)                 loads the elements of `span`
//   ups_scan_tile(&held)                       scans the tile as if it were the first, and returns its total
//   ups_store_tile(&held, span, before_tile)   stores the results, given the total of everything before the tile
//   ups_total_of_threads(item)                 combines an item from each thread; needs a barrier between two calls
//
// This file has the little that all tiles share, and then those functions for scans and whole reductions. A
// compaction (select/compact.wgsl) and a reduction by key (reduce/by_key.wgsl) define their own, and so reuse the
// same kernels.

#import core/count
#import workgroup/tile
#import scan/operator
#import scan/load
#import scan/store

// The kind of tile: `items` is the one below, `flags` a compaction's, and `runs` that of a reduction by key.
#choice scan_tile: items, flags, runs

// Receives the total of the whole input, which for the other kinds of tile is the number of results.
@group(0) @binding(9) var<storage, read_write> ups_total: array<u32>;

// The total of everything before the tile. `ups_store_tile` sets it for the functions that it calls.
var<private> ups_before_tile: UpsItem;

// Returns the live elements of `tile`. Both are numbered from the start of this dispatch's bindings.
fn ups_tile_span(tile: u32, count: u32) -> UpsSpan {
    let first = tile * UPS_TILE;
    return UpsSpan(first, min(count - min(count, ups_params.first + first), UPS_TILE));
}

const UPS_MOST_TOTAL_WORDS = UPS_ITEM_WORDS - UPS_TOTAL_FROM;

// Writes `total_words` words of the total, which is none if the caller did not ask for it. `total_limit` clamps a
// number of results, and is otherwise all ones.
fn ups_store_total(total: UpsItem) {
    for (var word = 0u; word < UPS_MOST_TOTAL_WORDS; word++) { // unroll
        if ups_is_leader && word < ups_params.total_words {
            ups_total[ups_params.total_at + word] = min(total[UPS_TOTAL_FROM + word], ups_params.total_limit);
        }
    }
}

#if scan_tile != items
#needs UpsHeld, ups_load_tile, ups_scan_tile, ups_store_tile, ups_total_of_threads
#else
// ---- The tile of a scan ----
//
// The tile lives in registers, of which a GPU has far more than of workgroup memory. It is loaded and stored
// striped, so that neighbouring threads touch neighbouring elements. But a scan needs it blocked, with consecutive
// elements in each thread. So it is scanned in UPS_ROUNDS rounds of UPS_ROUND_ITEMS items a thread. Each round:
//
//   1. transposes its items from striped to blocked through workgroup memory;
//   2. scans them across the workgroup, starting from the total of the earlier rounds;
//   3. transposes the results back.

// UPS_ITEMS is the product of these two.
#needs UPS_ROUNDS, UPS_ROUND_ITEMS
#import workgroup/load as ups_in: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_scanned_place, read = ups_load_held
#import workgroup/store as ups_out: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_scanned_place, write = ups_store_held
#import workgroup/exchange as ups_round: Item = UpsHeld, ITEMS = UPS_ROUND_ITEMS
#import workgroup/scan as ups_round: Item = UpsItem, WORDS = UPS_ITEM_WORDS, ITEMS = UPS_ROUND_ITEMS,
    identity = ups_identity, combine = ups_combine, result = ups_result

// Returns where this thread's i-th item lies in the tile. A reverse scan loads from the tile's far end, so the
// rest of the code need not know the direction.
fn ups_scanned_place(i: u32) -> u32 {
    let place = ups_striped(i);
    return select(place, UPS_TILE - 1u - place, UPS_REVERSE);
}

fn ups_load_held(index: u32, i: u32) -> UpsHeld {
    return ups_detach_head(ups_load(index), i);
}

fn ups_store_held(index: u32, value: UpsHeld, i: u32) {
    ups_store(index, ups_combine(ups_before_tile, ups_attach_head(value, i)));
}

// The places past the span are filled with the identity, so that they do not change the total.
fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    if span.len > 0u {
        ups_in_load(held, span);
    }
    ups_in_pad(held, span.len, ups_held_part(ups_positive_if_empty(ups_identity(), ups_count() == 0u)));
    ups_pad_heads(span.len);
}

fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    var carry = ups_identity();
    var values: array<UpsHeld, UPS_ROUND_ITEMS>;
    ups_heads_to_blocked();
    for (var round = 0u; round < UPS_ROUNDS; round++) { // unroll
        for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
            ups_round_put_striped(i, (*held)[round * UPS_ROUND_ITEMS + i]);
        }
        ups_round_get_blocked(&values);
        carry = ups_scan_round(&values, round, carry);
        ups_round_put_blocked(&values);
        for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
            (*held)[round * UPS_ROUND_ITEMS + i] = ups_round_get_striped(i);
        }
    }
    ups_heads_to_striped();
    return carry;
}

fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    ups_before_tile = before_tile;
    ups_out_store(held, span);
}

// Reuses the scan of one item a thread that lies inside the round's scan, and so its workgroup memory.
fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_round_totals_threads_scan(item).total;
}

#if scan_item != segmented
// ---- Without segments ----
//
// The tile holds its items whole, and the functions for head flags do nothing.

alias UpsHeld = UpsItem;

// Scans one round's blocked items from `carry`, and returns the carry of the next round.
fn ups_scan_round(values: ptr<function, array<UpsItem, UPS_ROUND_ITEMS>>, round: u32, carry: UpsItem) -> UpsItem {
    return ups_round_scan(values, carry);
}

fn ups_held_part(item: UpsItem) -> UpsItem {
    return item;
}

fn ups_detach_head(item: UpsItem, i: u32) -> UpsItem {
    return item;
}

fn ups_attach_head(value: UpsItem, i: u32) -> UpsItem {
    return value;
}

fn ups_pad_heads(len: u32) {}

fn ups_heads_to_blocked() {}

fn ups_heads_to_striped() {}

#else
// ---- With segments ----
//
// An item is a value and a head flag. A word for each flag would halve the tile that fits the registers, so the tile
// holds only the values, and the flags are packed apart from them. Bit `round` of `ups_head_bits[i]` is the flag of
// this thread's i-th item in that round. So one transposition of these words serves all the rounds.

const_assert UPS_ROUNDS <= 32u;

alias UpsHeld = UpsValue;

var<private> ups_head_bits: array<u32, UPS_ROUND_ITEMS>;

// Scans one round's blocked items from `carry`, and returns the carry of the next round. Afterwards an item's flag
// says whether a segment starts anywhere in the tile up to it, in which case earlier tiles do not add to its result.
fn ups_scan_round(values: ptr<function, array<UpsValue, UPS_ROUND_ITEMS>>, round: u32, carry: UpsItem) -> UpsItem {
    var items: array<UpsItem, UPS_ROUND_ITEMS>;
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        items[i] = ups_attach_head((*values)[i], round * UPS_ROUND_ITEMS + i);
    }
    let next_carry = ups_round_scan(&items, carry);
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        (*values)[i] = ups_detach_head(items[i], round * UPS_ROUND_ITEMS + i);
    }
    return next_carry;
}

fn ups_held_part(item: UpsItem) -> UpsValue {
    return ups_value(item);
}

// Saves the flag of this thread's i-th item as a bit, and returns the item's value.
fn ups_detach_head(item: UpsItem, i: u32) -> UpsValue {
    let bit = 1u << (i / UPS_ROUND_ITEMS);
    ups_head_bits[i % UPS_ROUND_ITEMS] = (ups_head_bits[i % UPS_ROUND_ITEMS] & ~bit) | (item[UPS_HEAD] & bit);
    return ups_value(item);
}

// Rebuilds this thread's i-th item. The signed shift spreads the flag's bit over a whole word.
fn ups_attach_head(value: UpsValue, i: u32) -> UpsItem {
    let on_top = ups_head_bits[i % UPS_ROUND_ITEMS] << (31u - i / UPS_ROUND_ITEMS);
    return ups_item(value, bitcast<u32>(bitcast<i32>(on_top) >> 31u));
}

// Clears the flags of the places past the tile's `len` live elements.
fn ups_pad_heads(len: u32) {
    if len < UPS_TILE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ups_head_bits[i % UPS_ROUND_ITEMS] &= ~(u32(ups_scanned_place(i) >= len) << (i / UPS_ROUND_ITEMS));
        }
    }
}

// Wraps a word of flags, so that it can pass through the workgroup memory that is declared for values.
fn ups_word_as_value(word: u32) -> UpsValue {
    var value: UpsValue;
    value[0] = word;
    return value;
}

fn ups_heads_to_blocked() {
    var words: array<UpsValue, UPS_ROUND_ITEMS>;
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        ups_round_put_striped(i, ups_word_as_value(ups_head_bits[i]));
    }
    ups_round_get_blocked(&words);
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        ups_head_bits[i] = words[i][0];
    }
    workgroupBarrier();
}

fn ups_heads_to_striped() {
    var words: array<UpsValue, UPS_ROUND_ITEMS>;
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        words[i] = ups_word_as_value(ups_head_bits[i]);
    }
    workgroupBarrier();
    ups_round_put_blocked(&words);
    for (var i = 0u; i < UPS_ROUND_ITEMS; i++) { // unroll
        ups_head_bits[i] = ups_round_get_striped(i)[0];
    }
}
#endif
#endif
