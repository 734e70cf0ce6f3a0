// The local sort, for lines and segments that fit one workgroup. A workgroup sorts a *batch* of whole segments at once.
// `lines.wgsl`, `segments.wgsl` and `few_live.wgsl` form the batches. This file sorts one, by a merge sort like CUB's.
//
// Each segment gets a *team* of as many consecutive threads as it takes to hold its elements. A thread's items are
// consecutive *slots* of the tile, and the slots after a segment's end hold the highest key as padding.
//
//   thread    0      1      2      3      4
//   slots   | a a a | a a . | b b . | c c c | c . . |      three segments, with three items for each thread
//
// 1. The keys are loaded in an arrangement that coalesces, and exchanged into their slots.
// 2. Each thread sorts its own keys in registers.
// 3. In rounds, each team merges pairs of sorted runs of 1, 2, 4 and more threads. A thread finds by merge path where
//    its slots of the merged run begin in the two runs, and merges from there serially.
// 4. The elements are stored. Each key has carried along its *origin*, the slot from which it came, so that
//    `move.wgsl` can move the caller's own bits and any values.
//
// A thread stores only to the elements that it has loaded itself, so the sort works in place.

#needs ups_stored_slot  // fn(i: u32) -> u32: the slot of the i-th element that this thread loads, and later stores.
#needs UPS_STAGE_WORDS  // The workgroup memory to declare, which is at least a tile of keys.
#import radix_sort/move
#import workgroup/stage_plain as ups_memory: WORDS = UPS_STAGE_WORDS
#import workgroup/stage_keys as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import core/search as ups_merge_path: Probe = u32, is_before = ups_is_merged_before

// False if the sorted keys are the whole result, because there are no values and keys that tie have the same bits.
override UPS_NEEDS_ORIGINS: bool = true;

struct UpsRowTeam {
    first_thread: u32,
    threads: u32,
}

// Where each element that this thread loads lies in the arrays, or UPS_NONE for padding.
var<private> ups_array_indices: array<u32, UPS_ITEMS>;
// The sortable keys in this thread's slots, and their origins.
var<private> ups_own_keys: array<UpsKey, UPS_ITEMS>;
var<private> ups_origins: array<u32, UPS_ITEMS>;

// With an even number of items, the threads' slots would share a few memory banks. So each group of 32 words is
// shuffled differently. With an odd number this mask is zero, which saves the arithmetic.
const UPS_SWIZZLE = (UPS_ITEMS ^ (UPS_ITEMS - 1u)) / 2u % 32u;

fn ups_stage_put(at: u32, word: u32) {
    ups_memory_put(at ^ ((at / 32u) & UPS_SWIZZLE), word);
}

fn ups_stage_get(at: u32) -> u32 {
    return ups_memory_get(at ^ ((at / 32u) & UPS_SWIZZLE));
}

fn ups_own_slot(i: u32) -> u32 {
    return ups_thread * UPS_ITEMS + i;
}

// ---- The tile, as `move.wgsl` needs it described ----

fn ups_source_index(i: u32) -> u32 {
    return ups_array_indices[i];
}

fn ups_may_read(i: u32) -> bool {
    return ups_array_indices[i] != UPS_NONE;
}

fn ups_destination(i: u32) -> u32 {
    return ups_source_index(i);
}

fn ups_has_destination(i: u32) -> bool {
    return ups_may_read(i);
}

// ---- The steps ----

// Sets `ups_array_indices` for a striped tile of contiguous segments. This thread's team has the elements of `segment`.
fn ups_find_striped_indices(team: UpsRowTeam, segment: UpsSpan) {
    let own = ups_part(segment, (ups_thread - team.first_thread) * UPS_ITEMS, UPS_ITEMS);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_put(ups_own_slot(i), select(UPS_NONE, own.first + i, i < own.len));
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_array_indices[i] = ups_stage_get(ups_striped(i));
    }
}

// Step 1.
fn ups_load_batch() {
    // All the loads are issued before any key is used.
    var loaded: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_may_read(i) {
            loaded[i] = ups_load_key(ups_source_index(i));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_keys_stage(ups_stored_slot(i), ups_either(ups_highest_key(), ups_key_sortable(loaded[i]), ups_may_read(i)));
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_own_keys[i] = ups_keys_staged(ups_own_slot(i));
        ups_origins[i] = ups_own_slot(i);
    }
}

fn ups_highest_key() -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ~0u;
    }
    return key;
}

// WGSL's `select`, for keys.
fn ups_either(if_false: UpsKey, if_true: UpsKey, condition: bool) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = select(if_false[word], if_true[word], condition);
    }
    return key;
}

// Swaps this thread's keys `i` and `i + 1` if they are out of order.
fn ups_order_neighbours(i: u32) {
    let first = ups_own_keys[i];
    let second = ups_own_keys[i + 1u];
    let swaps = ups_key_is_less(second, first);
    ups_own_keys[i] = ups_either(first, second, swaps);
    ups_own_keys[i + 1u] = ups_either(second, first, swaps);
    if UPS_KEY_WORDS == 1u {
        ups_own_keys[i][0] = min(first[0], second[0]);
        ups_own_keys[i + 1u][0] = max(first[0], second[0]);
    }
    let origins = vec2(ups_origins[i], ups_origins[i + 1u]);
    ups_origins[i] = select(origins.x, origins.y, swaps);
    ups_origins[i + 1u] = select(origins.y, origins.x, swaps);
}

const UPS_EVEN_PAIRS = UPS_ITEMS / 2u;
const UPS_ODD_PAIRS = (UPS_ITEMS - 1u) / 2u;

// Step 2. An odd-even transposition sort swaps only neighbours, so it is stable.
fn ups_sort_own_keys() {
    for (var passes = 0u; passes < UPS_ITEMS; passes += 2u) {
        for (var pair = 0u; pair < UPS_EVEN_PAIRS; pair++) { // unroll
            ups_order_neighbours(2u * pair);
        }
        for (var pair = 0u; pair < UPS_ODD_PAIRS; pair++) { // unroll
            ups_order_neighbours(2u * pair + 1u);
        }
    }
}

// The test of the merge path: whether the key in `slot` of the left run is merged before the key of the right run
// that lies on the same diagonal. The two slots add up to `diagonal`, and ties go to the left run.
fn ups_is_merged_before(slot: u32, diagonal: u32) -> bool {
    return !ups_key_is_less(ups_keys_staged(diagonal - slot), ups_keys_staged(slot));
}

// Gives this thread its keys of the merge of the staged runs `start..middle` and `middle..end`. It returns the slots
// from which it has taken them.
fn ups_merge_runs(start: u32, middle: u32, end: u32) -> array<u32, UPS_ITEMS> {
    let sum = middle + ups_own_slot(0u);
    var left = ups_merge_path_search(max(start + end, sum) - end, min(ups_own_slot(0u), middle), sum - 1u);
    var right = sum - left;
    var left_key = ups_keys_staged(left);
    var right_key = ups_keys_staged(min(right, UPS_TILE - 1u));
    var taken: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let takes_right = (left >= middle) | ((right < end) & ups_key_is_less(right_key, left_key));
        ups_own_keys[i] = ups_either(left_key, right_key, takes_right);
        taken[i] = select(left, right, takes_right);
        let next = taken[i] + 1u;
        let next_key = ups_keys_staged(min(next, UPS_TILE - 1u));
        left = select(next, left, takes_right);
        right = select(right, next, takes_right);
        left_key = ups_either(next_key, left_key, takes_right);
        right_key = ups_either(right_key, next_key, takes_right);
    }
    return taken;
}

// One round of step 3, on runs of `width` threads. It ends with a barrier.
fn ups_merge_round(team: UpsRowTeam, width: u32) {
    let start = team.first_thread + ((ups_thread - team.first_thread) & ~(2u * width - 1u));
    let middle = start + width;
    let end = min(middle + width, team.first_thread + team.threads);
    // A team's last run may have no partner, and a small team is finished before the others.
    let merges = middle < end;
    if merges {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            ups_keys_stage(ups_own_slot(i), ups_own_keys[i]);
        }
    }
    workgroupBarrier();
    var taken: array<u32, UPS_ITEMS>;
    if merges {
        taken = ups_merge_runs(start * UPS_ITEMS, middle * UPS_ITEMS, end * UPS_ITEMS);
    }
    workgroupBarrier();
    // The origins follow through the same memory, since more of it would leave room for fewer workgroups.
    if UPS_NEEDS_ORIGINS {
        if merges {
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                ups_stage_put(ups_own_slot(i), ups_origins[i]);
            }
        }
        workgroupBarrier();
        if merges {
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                ups_origins[i] = ups_stage_get(taken[i]);
            }
        }
        workgroupBarrier();
    }
}

// Step 4, for keys that are the whole result.
fn ups_store_own_keys() {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_keys_stage(ups_own_slot(i), ups_own_keys[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let key = ups_key_restored(ups_keys_staged(ups_stored_slot(i)));
        if ups_has_destination(i) {
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                ups_set_target_word(false, ups_destination(i) * UPS_KEY_WORDS + word, key[word]);
            }
        }
    }
}

// Step 4, for any other elements. Each origin is told the slot to which its element goes.
fn ups_move_from_origins() {
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_put(ups_origins[i], ups_own_slot(i));
    }
    // The first words of the keys and of the values are loaded together, so that their latencies overlap.
    var key_words: array<u32, UPS_ITEMS>;
    var value_words: array<u32, UPS_ITEMS>;
    if ups_params.writes_keys != 0u {
        key_words = ups_load_words(false, 0u);
    }
    if UPS_PAYLOAD_WORDS > 0u {
        value_words = ups_load_words(true, 0u);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_slots[i] = ups_stage_get(ups_stored_slot(i));
    }
    if ups_params.writes_keys != 0u {
        ups_store_words(false, 0u, key_words);
        if UPS_KEY_WORDS > 1u {
            ups_move_words(false, 1u, UPS_KEY_WORDS);
        }
    }
    ups_move_payload(value_words);
}

// Sorts the elements of `ups_array_indices`. A thread without a segment is a team by itself, and `largest_team` is a
// uniform bound on the threads of a team. All threads call this together.
fn ups_sort_batch(team: UpsRowTeam, largest_team: u32) {
    ups_load_batch();
    ups_sort_own_keys();
    for (var width = 1u; width < largest_team; width *= 2u) {
        ups_merge_round(team, width);
    }
    if UPS_NEEDS_ORIGINS {
        ups_move_from_origins();
    } else {
        ups_store_own_keys();
    }
}
