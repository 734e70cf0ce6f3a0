// One pass of Onesweep, which moves the elements into the stable order of one digit. A workgroup:
//
//   1. draws a ticket, which gives it a tile. Tiles thus start in order, and only running ones are waited for;
//   2. loads the keys, and ranks them by digit value;
//   3. publishes how many keys of each value the tile has;
//   4. sorts the keys in workgroup memory;
//   5. looks back over the earlier tiles' counts, to learn where each value's keys go in the output;
//   6. stores the keys, and then moves their payload (the caller's values) the same way.
//
// The staging memory holds first the counters of the ranking, then the sorted keys, and then each further word of
// the elements in turn. In steps 3 and 5 a thread handles the digit values that it owns in the ranking.

#import device/grid
#import device/look_back
#import radix_sort/move
#import radix_sort/onesweep/state
#import workgroup/tile
#import workgroup/broadcast as ups_next_tile: WORDS = 1u
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_TILE*UPS_KEY_WORDS,ups_ranks_COUNTER_WORDS)
#import workgroup/stage_keys as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_ranks_place, read = ups_read_key
#import workgroup/rank as ups_ranks: BITS = UPS_DIGIT_BITS, ITEMS = UPS_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE*UPS_KEY_WORDS, IS_STRESSED = UPS_IS_STRESSED, note_repair = ups_note_fallback,
    SPOTS_EQUAL = ups_loads_values_early()
// One word for each digit value. During a fallback it counts a late tile's keys, and afterwards it holds the offset.
#import workgroup/histogram as ups_per_value: BINS = UPS_RADIX

// The elements of the tile, and of its segment.
var<private> ups_span: UpsSpan;
var<private> ups_segment_span: UpsSpan;
// The position in the segment of each slot that this thread stores.
var<private> ups_positions: array<u32, UPS_ITEMS>;

// ---- The tile, as `move.wgsl` needs it described ----

// The padding of a partial tile reads the last element again, as the load of the keys does.
fn ups_source_index(i: u32) -> u32 {
    return ups_span.first + min(ups_ranks_place(i), ups_span.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_stored_slot(i: u32) -> u32 {
    return ups_swizzled_striped(i);
}

fn ups_destination(i: u32) -> u32 {
    return ups_segment_span.first + ups_positions[i];
}

// Padding gets positions past the end of the segment. If the caller's segments overlap, so may any element.
fn ups_has_destination(i: u32) -> bool {
    return ups_positions[i] < ups_segment_span.len;
}

// Returns a key with the highest value of `digit`. As padding, it sorts to the end of the tile.
fn ups_padding(digit: UpsDigit) -> UpsKey {
#if sort_buckets == sampled
    if ups_is_by_cdf() {
        return ups_key_last();
    }
#endif
    return ups_key_with_highest_byte(digit.shift);
}

// ---- The look-back ----
//
// A digit value's offset is what turns a slot of the sorted tile into a position in the segment: the value's start
// in the segment, plus its count in all earlier tiles, less its start in this tile.

// Returns where each of this thread's digit values starts in the segment, as the histogram has found.
fn ups_segment_starts(task: UpsTask) -> array<u32, ups_ranks_OWNED> {
    var starts: array<u32, ups_ranks_OWNED>;
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        if ups_ranks_owned_value(i) < UPS_RADIX {
            let at = ups_start_at(task.segment.entry, task.digit_index, ups_ranks_owned_value(i));
            starts[i] = atomicLoad(&ups_state[at]);
        }
    }
    return starts;
}

fn ups_publish_counts(task: UpsTask, counts: array<u32, ups_ranks_OWNED>) {
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        if ups_ranks_owned_value(i) < UPS_RADIX {
            ups_publish_count(task.segment.first_tile + task.index, ups_ranks_owned_value(i), counts[i]);
        }
    }
}

// The fallback: counts the keys of an earlier tile that has not published in time. This is safe even when the sort
// is in place, because a pass never writes the array that it reads.
fn ups_count_late_tile(task: UpsTask, index: u32) {
    ups_note_fallback();
    ups_clear_late();
    ups_per_value_clear();
    workgroupBarrier();
    let first = task.segment.span.first + index * UPS_PASS_TILE;
    for (var element = ups_thread; element < UPS_PASS_TILE; element += UPS_THREADS) {
        ups_per_value_add(ups_digit_value(task.digit, ups_key_canonical(ups_load_key(first + element))));
    }
    workgroupBarrier();
}

// Adds the earlier tiles' counts to `offsets`, and leaves the results in `ups_per_value`. It ends with a barrier.
fn ups_look_back(task: UpsTask, counts: array<u32, ups_ranks_OWNED>, offsets: array<u32, ups_ranks_OWNED>) {
    var walks: array<UpsWalk, ups_ranks_OWNED>;
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        walks[i].tiles_left = task.index;
    }
    loop {
        for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
            let value = ups_ranks_owned_value(i);
            if value < UPS_RADIX {
                walks[i] = ups_walk_back(task.segment.first_tile, value, walks[i]);
                ups_conclude_walk(walks[i], task.segment.first_tile + task.index, value, counts[i]);
                atomicStore(&ups_per_value_counts[value], offsets[i] + walks[i].sum);
            }
        }
        // This is one more than the index of the nearest tile at which any thread gave up waiting, or zero.
        let late = ups_agree_on_late();
        if late == 0u {
            return;
        }
        ups_count_late_tile(task, late - 1u);
        for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
            if ups_ranks_owned_value(i) < UPS_RADIX && walks[i].tiles_left == late {
                walks[i] = UpsWalk(late - 1u, walks[i].sum + ups_per_value_count(ups_ranks_owned_value(i)));
            }
        }
    }
}

// ---- The pass ----

// Reads the sorted keys back from workgroup memory, works out their positions, and stores them.
fn ups_store_keys(task: UpsTask) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_keys_staged(ups_stored_slot(i));
    }
    let digits = ups_digit_values(task.digit, ups_canonical_keys(keys));
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_positions[i] = ups_per_value_count(digits[i]) + i * UPS_THREADS + ups_thread;
    }
    if task.stores_keys == 0u {
        return;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                ups_target_keys[ups_params.target_keys_at + ups_destination(i) * UPS_KEY_STRIDE + word] = keys[i][word];
            }
        }
    }
}

// Returns false for some of the workgroups that have nothing to do, which then need not queue for a ticket.
fn ups_may_have_work(workgroup: u32) -> bool {
    if UPS_LAYOUT == UPS_WHOLE && workgroup * UPS_TILE >= ups_live_count() {
        return false;
    }
    // The direct pass is idle in most runs.
    if UPS_LAYOUT == UPS_WHOLE && ups_params.is_direct_pass != 0u {
        return ups_schedule_of(0u).first_dispatch != 0u;
    }
    // A dispatch that only backs up `unordered_pass.wgsl` has no work unless the keys have ties.
    return !UPS_HAS_NUMERIC_KEYS || ups_params.runs_only_with_ties == 0u || ups_schedule_of(0u).has_ties;
}

// Whether a workgroup goes on drawing tiles until none is left. The grid then only has to fill the device, which makes
// an idle pass much cheaper than with a workgroup for each tile. This is only for a whole input, where all tiles have
// the same task.
override UPS_IS_PERSISTENT: bool = false;

// Whether the values are requested in step 3 rather than step 5, so that the look-back's loads do not queue behind
// them. On an H100 this pays only if the ranking also spots equal digits, even where there are none. That branch
// probably keeps the compiler from moving the loads up further, to where it has no registers for them.
fn ups_loads_values_early() -> bool {
    return UPS_IS_PERSISTENT && UPS_PAYLOAD_WORDS > 0u;
}

fn ups_draw_tile() -> u32 {
    let tickets = select(ups_params.dispatch, UPS_DIRECT_PASS_TICKETS, ups_params.is_direct_pass != 0u);
    return atomicAdd(&ups_state[tickets], 1u);
}

// 1. Draws the workgroup's first tile, and gets the workgroup memory ready for it. This function is a barrier.
fn ups_draw_task(workgroup: u32) -> UpsTask {
    if ups_is_leader {
        var drawn: UpsTask;
        if ups_may_have_work(workgroup) {
            drawn = ups_task_of(ups_draw_tile());
        }
        ups_put_task(drawn);
        ups_clear_late();
    }
    ups_ranks_clear();
    return ups_get_task();
}

// Every workgroup draws one tile when it starts. So if the workgroups that get the last `persistent_workgroups` tiles
// stop, and all others draw again, each tile is drawn and nobody waits for a ticket in vain.
fn ups_is_last_task(task: UpsTask) -> bool {
    let reach = (task.index + ups_params.persistent_workgroups) * UPS_TILE;
    return !UPS_IS_PERSISTENT || task.span.len == 0u || reach >= task.segment.span.len;
}

// In the leader, returns the index of the workgroup's next tile, or of the same one if that is its last.
fn ups_draw_again(task: UpsTask) -> u32 {
    if ups_is_leader && !ups_is_last_task(task) {
        return ups_draw_tile();
    }
    return task.index;
}

// Returns the task for the leader's result of `ups_draw_again`. This function is a barrier.
fn ups_next_task(task: UpsTask, drawn: u32) -> UpsTask {
    if ups_is_leader {
        ups_next_tile_put(0u, min(drawn, (task.segment.span.len - 1u) / UPS_TILE));
    }
    var next = task;
    next.index = ups_next_tile_get()[0];
    next.span = ups_part(task.segment.span, next.index * UPS_TILE, UPS_TILE);
    return next;
}

// Steps 2 to 5, for the loaded `keys`. Returns the first word of each of the tile's values.
fn ups_sort_tile(task: UpsTask, keys: ptr<function, array<UpsKey, UPS_ITEMS>>) -> array<u32, UPS_ITEMS> {
    ups_span = task.span;

    // 2. Rank.
    var offsets = ups_segment_starts(task);
    ups_keys_pad(keys, task.span.len, ups_padding(task.digit));
    let digits = ups_digit_values(task.digit, ups_canonical_keys(*keys));
    let ranks = ups_ranks_in_groups(digits);
    workgroupBarrier();

    // 3. Publish the counts as early as possible, because later tiles wait for them.
    let counts = ups_ranks_count();
    ups_publish_counts(task, counts);
    var values: array<u32, UPS_ITEMS>;
    if ups_loads_values_early() {
        values = ups_load_words(true, 0u);
    }
    let tile_starts = ups_ranks_start(counts);
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        offsets[i] -= tile_starts[i];
    }
    workgroupBarrier();

    // 4. Sort the keys in workgroup memory.
    ups_slots = ups_ranks_slots(digits, ranks);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_slots[i] = ups_swizzled(ups_slots[i]);
        ups_keys_stage(ups_slots[i], (*keys)[i]);
    }

    // 5. Look back. The values are requested by now, so that they arrive during the wait.
    if UPS_PAYLOAD_WORDS > 0u && !ups_loads_values_early() {
        values = ups_load_words(true, 0u);
    }
    ups_look_back(task, counts, offsets);
    return values;
}

// Sorts the workgroup's tiles. Few workgroups share a multiprocessor, and so they hardly hide each other's waits. A
// persistent one therefore draws its next tile while it stores the keys, and loads it while it moves the values.
fn ups_sort_tiles(first: UpsTask) {
    ups_look_back_round = first.pass_index;
    ups_segment_span = first.segment.span;
    var task = first;
    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, task.span);
    loop {
        let values = ups_sort_tile(task, &keys);

        // 6. Store.
        let is_last = ups_is_last_task(task);
        let drawn = ups_draw_again(task);
        ups_store_keys(task);
        if UPS_IS_PERSISTENT {
            task = ups_next_task(task, drawn);
            ups_keys_load(&keys, task.span);
        }
        ups_move_payload(values);
        if is_last {
            return;
        }
        workgroupBarrier();
        ups_ranks_clear();
        workgroupBarrier();
    }
}

fn ups_copy_tiles(first: UpsTask) {
    var task = first;
    loop {
        let drawn = ups_draw_again(task);
        ups_copy_task(task);
        if ups_is_last_task(task) {
            return;
        }
        task = ups_next_task(task, drawn);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_onesweep(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
#if sort_buckets != none
    ups_find_cuts_in_idle_pass(ups_place_in_grid(group), builtins.invocation);
#endif
#if sort_buckets == sampled
    if ups_is_surely_idle(ups_place_in_grid(group) * UPS_TILE) {
        return;
    }
#endif
    ups_enter(builtins);

    let task = ups_draw_task(ups_place_in_grid(group));
    if task.digit.mask == 0u {
        ups_copy_tiles(task);
    } else {
        ups_sort_tiles(task);
    }
}
