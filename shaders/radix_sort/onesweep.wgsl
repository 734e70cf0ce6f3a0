// One digit's pass of Onesweep (Adinets and Merrill, 2022). A workgroup draws a tile, ranks its keys
// by digit value, sorts it in workgroup memory, looks back to learn where each value's keys go, and
// stores them there.
//
//   the stage   first  | the counters of the ranking                 |
//               then   | the tile's keys in order                    |
//               then   | each further word of the elements in order  |

#import radix_sort/banks
#import radix_sort/copy
#import radix_sort/find_cuts
#import radix_sort/grid
#import radix_sort/move
#import radix_sort/shifts
#import radix_sort/ties
#import radix_sort/tile_digits
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_TILE*UPS_KEY_WORDS,ups_ranks_group_WORDS)
#import workgroup/stage_keys as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_ranks_place, read = ups_read_key
#import workgroup/rank as ups_ranks: BITS = UPS_DIGIT_BITS, ITEMS = UPS_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE*UPS_KEY_WORDS, IS_STRESSED = UPS_IS_STRESSED, note_mending = ups_note_fallback

override UPS_HAS_LATE_SAMPLE: bool = false;

var<private> ups_span: UpsSpan;
var<private> ups_segment_span: UpsSpan;
// Where in the segment each of the slots that this thread stores goes.
var<private> ups_positions: array<u32, UPS_ITEMS>;

// Padding reads the last element, as the keys' load does.
fn ups_origin(i: u32) -> u32 {
    return ups_span.first + min(ups_ranks_place(i), ups_span.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_tile_place(i: u32) -> u32 {
    return ups_banked_striped(i);
}

fn ups_destination(i: u32) -> u32 {
    return ups_segment_span.first + ups_positions[i];
}

// Padding lands past the segment's end. So may anything, if segments overlap.
fn ups_has_destination(i: u32) -> bool {
    return ups_positions[i] < ups_segment_span.len;
}

// A key with the highest value of `digit`, so that it sorts to the end of its tile.
fn ups_padding(digit: UpsDigit) -> UpsKey {
    if ups_route() == UPS_BY_CURVE {
        return ups_key_last();
    }
    return ups_key_with_highest_byte(digit.shift);
}

// Works out the destinations from the staged keys, and stores those.
fn ups_store_keys(task: UpsTask) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_keys_staged(ups_tile_place(i));
    }
    let digits = ups_digit_values(task.digit, ups_canonical_keys(keys));
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_positions[i] = ups_shift(digits[i]) + i * UPS_THREADS + ups_thread;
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

// The windows' stride is 256 elements or more, so a sweep has a cutter for each.
const_assert UPS_TILE <= UPS_CUTTERS * 256u;

// Unless a choice came first, a sweep that buckets leave idle cuts their windows, which spares a dispatch.
fn ups_cut_on_the_side(workgroup: u32) {
    if UPS_HAS_LATE_SAMPLE && ups_params.dispatch == UPS_BUCKET_SWEEPS {
        ups_cut_windows(workgroup, ups_thread);
    }
    // It is one more than there are tiles, so that no tile waits for it.
    if UPS_MAY_FINISH_TOP_DIGIT && ups_params.dispatch == 1u && workgroup == ups_params.tiles {
        ups_cut_by_top_digit(ups_thread, UPS_THREADS);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_onesweep(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    if ups_is_spare(ups_place_in_grid(group) * UPS_TILE) {
        return;
    }
    ups_enter(builtins);
    ups_cut_on_the_side(ups_place_in_grid(group));
    if ups_is_leader {
        var drawn: UpsTask;
        // Where it only stands in for `partition.wgsl`, it has no work unless there are ties.
        if !UPS_HAS_NUMERIC_KEYS || ups_params.is_for_ties == 0u || ups_work_of(0u).has_ties {
            drawn = ups_task_of(atomicAdd(&ups_state[ups_params.dispatch], 1u));
        }
        ups_put_task(drawn);
        ups_clear_late();
    }
    ups_ranks_clear();
    let task = ups_get_task();
    if task.digit.mask == 0u {
        ups_copy_task(task);
        return;
    }
    ups_span = task.span;
    ups_segment_span = task.home.segment;

    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, task.span);
    var shifts = ups_segment_starts(task);
    ups_keys_pad(&keys, task.span.len, ups_padding(task.digit));
    let digits = ups_digit_values(task.digit, ups_canonical_keys(keys));
    let ranks = ups_ranks_in_groups(digits);
    workgroupBarrier();

    let counts = ups_ranks_count();
    ups_publish_counts(task, counts);
    let tile_starts = ups_ranks_start(counts);
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        shifts[i] -= tile_starts[i];
    }
    workgroupBarrier();

    ups_slots = ups_ranks_slots(digits, ranks);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_slots[i] = ups_banked(ups_slots[i]);
        ups_keys_stage(ups_slots[i], keys[i]);
    }

    // Asked for now, the values arrive while the workgroup looks back.
    var values: array<u32, UPS_ITEMS>;
    if UPS_PAYLOAD_WORDS > 0u {
        values = ups_load_words(true, 0u);
    }
    ups_find_shifts(task, counts, shifts);
    ups_store_keys(task);
    ups_move_the_rest(values);
}
