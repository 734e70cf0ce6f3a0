// The first pass over a whole input of bare keys: those with no values, and no bits that do not count.
// Equal ones cannot be told apart, so there is no order to keep. A key's rank is one atomic in workgroup
// memory, a tile's place is one atomic for each digit value, and nobody waits. Floats in numeric order that
// include a NaN or -0 do have an order to keep, so Onesweep takes their first pass instead.

#import radix_sort/banks
#import radix_sort/copy
#import radix_sort/grid
#import radix_sort/tile_digits
#import device/status
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/stage_keys as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/histogram as ups_values: BINS = UPS_RADIX
#import workgroup/sums as ups_sums: WORDS = 1u, THREADS = UPS_OWNERS
#import workgroup/broadcast/* as ups_shared_sweeps: WORDS = 1u

// The threads that look after the digit values, two each: the sums of more would not fit 16 KiB.
// The tile has the values in the order of their owners, which is as good as any.
const UPS_OWNERS = UPS_RADIX / 2u;

fn ups_set_owned(words: vec2u) {
    if ups_thread < UPS_OWNERS {
        atomicStore(&ups_values_counts[ups_thread], words.x);
        atomicStore(&ups_values_counts[UPS_OWNERS + ups_thread], words.y);
    }
    workgroupBarrier();
}

// The histogram has left the statuses for a first look-back in the second pass, whose parity is the other one.
fn ups_leave_to_onesweep(tile: u32) {
    if ups_thread < UPS_RADIX {
        atomicStore(&ups_status[tile * UPS_RADIX + ups_thread], UPS_ODD);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_partition(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let span = ups_part(UpsSpan(0u, ups_live_count()), ups_place_in_grid(group) * UPS_SWEEP_TILE, UPS_SWEEP_TILE);
    ups_enter(builtins);
    // The loads need not wait for the task, unless there is likely to be none.
    if ups_seems_in_order() {
        if ups_is_leader {
            ups_shared_sweeps_put(0u, ups_work_of(0u).sweeps);
        }
        if ups_shared_sweeps_get()[0] == 0u {
            return;
        }
    }
    var keys: array<UpsKey, UPS_ITEMS>;
    if span.len > 0u {
        ups_keys_load(&keys, span);
    }
    if ups_is_leader {
        ups_put_task(ups_task_of(ups_place_in_grid(group)));
    }
    ups_values_clear();
    let task = ups_get_task();
    if UPS_HAS_NUMERIC_KEYS && task.has_ties != 0u {
        if span.len > 0u {
            ups_leave_to_onesweep(ups_place_in_grid(group));
        }
        return;
    }
    if task.digit.mask == 0u {
        ups_copy_task(task);
        return;
    }

    var digits = ups_digit_values(task.digit, keys);
    var ranks: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            ranks[i] = ups_values_add(digits[i]);
        }
    }
    workgroupBarrier();

    // The counts become where each value starts in the tile, and then its place in the input less that.
    let owned = ups_thread % UPS_OWNERS + vec2(0u, UPS_OWNERS);
    let counts = vec2(ups_values_count(owned.x), ups_values_count(owned.y));
    var starts: vec2u;
    var placed: vec2u;
    if ups_thread < UPS_OWNERS {
        for (var i = 0u; i < 2u; i++) { // unroll
            starts[i] = atomicLoad(&ups_state[ups_start_at(0u, task.digit_index, owned[i])]);
            placed[i] = atomicAdd(&ups_state[ups_placed_at(owned[i])], counts[i]);
        }
    }
    let tile_starts = ups_sums_word_before(counts.x + counts.y) + vec2(0u, counts.x);
    ups_set_owned(tile_starts);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            // Only subgroups that misbehave can rank a key past the tile.
            ups_keys_stage(ups_banked(min(ups_values_count(digits[i]) + ranks[i], UPS_TILE - 1u)), keys[i]);
        }
    }
    workgroupBarrier();
    // Added only now, so that no thread has waited for them.
    ups_set_owned(starts + placed - tile_starts);

    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_keys_staged(ups_banked_striped(i));
    }
    digits = ups_digit_values(task.digit, keys);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = min(ups_values_count(digits[i]) + ups_striped(i), task.home.segment.len - 1u);
        if ups_striped(i) < span.len {
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                ups_set_target_word(false, position * UPS_KEY_WORDS + word, keys[i][word]);
            }
        }
    }
}
