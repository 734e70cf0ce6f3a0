// A faster first pass for a whole input of keys that have no values and are sorted by all their bits.
//
// Equal keys of this kind cannot be told apart, and before the first pass there is no earlier order to preserve, so
// this pass need not be stable. A key's rank is then a single atomic in workgroup memory, a tile reserves its place
// in the output with one atomic for each digit value, and no workgroup waits for another.
//
// In numeric order the zeros, and the NaNs, are equal and can be told apart. If the histogram has found a -0 or a
// NaN, this kernel does nothing, and a dispatch of `pass.wgsl` takes the first pass instead.

#import device/grid
#import device/status
#import radix_sort/onesweep/state
#import workgroup/tile
#import workgroup/stage_plain as ups_stage: WORDS = UPS_TILE*UPS_KEY_WORDS
#import workgroup/stage_keys as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
// One word for each digit value: first its count, then its start in the tile, and then its offset in the output.
#import workgroup/histogram as ups_per_value: BINS = UPS_RADIX
#import workgroup/sums as ups_sums: WORDS = 1u, THREADS = UPS_OWNERS
#import workgroup/broadcast as ups_shared_passes: WORDS = 1u

// This many threads own two digit values each, because a scan over more threads would not fit 16 KiB of workgroup
// memory. The tile then holds the values in the order of their owners, which serves as well as any other order.
const UPS_OWNERS = UPS_RADIX / 2u;

// Sets the words of this thread's two digit values. It ends with a barrier.
fn ups_set_owned(words: vec2u) {
    if ups_thread < UPS_OWNERS {
        atomicStore(&ups_per_value_counts[ups_thread], words.x);
        atomicStore(&ups_per_value_counts[UPS_OWNERS + ups_thread], words.y);
    }
    workgroupBarrier();
}

// The histogram has reset the tile's statuses for a first look-back in the second pass. If `pass.wgsl` takes the
// first pass after all, they need the other parity.
fn ups_leave_to_stable_pass(tile: u32) {
    if ups_thread < UPS_RADIX {
        atomicStore(&ups_status[tile * UPS_RADIX + ups_thread], UPS_STATUS_ODD);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_unordered_pass(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let span = ups_part(UpsSpan(0u, ups_live_count()), ups_place_in_grid(group) * UPS_PASS_TILE, UPS_PASS_TILE);
    ups_enter(builtins);
#if sort_buckets == sampled
    // The loads below start before the task is known. That would waste a read of the input if it is in order.
    if ups_choice.has_descent == 0u {
        if ups_is_leader {
            ups_shared_passes_put(0u, ups_schedule_of(0u).passes);
        }
        if ups_shared_passes_get()[0] == 0u {
            return;
        }
    }
#endif
    var keys: array<UpsKey, UPS_ITEMS>;
    if span.len > 0u {
        ups_keys_load(&keys, span);
    }
    if ups_is_leader {
        ups_put_task(ups_task_of(ups_place_in_grid(group)));
    }
    ups_per_value_clear();
    let task = ups_get_task();
    if UPS_HAS_NUMERIC_KEYS && task.has_ties != 0u {
        if span.len > 0u {
            ups_leave_to_stable_pass(ups_place_in_grid(group));
        }
        return;
    }
    if task.digit.mask == 0u {
        ups_copy_task(task);
        return;
    }

    // Rank the keys within their digit values, in whatever order the atomics run.
    var digits = ups_digit_values(task.digit, keys);
    var ranks: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            ranks[i] = ups_per_value_add(digits[i]);
        }
    }
    workgroupBarrier();

    // Reserve room in the output for each value's keys.
    let owned = ups_thread % UPS_OWNERS + vec2(0u, UPS_OWNERS);
    let counts = vec2(ups_per_value_count(owned.x), ups_per_value_count(owned.y));
    var starts: vec2u;
    var reserved_earlier: vec2u;
    if ups_thread < UPS_OWNERS {
        for (var i = 0u; i < 2u; i++) { // unroll
            starts[i] = atomicLoad(&ups_state[ups_start_at(0u, task.digit_index, owned[i])]);
            reserved_earlier[i] = atomicAdd(&ups_state[ups_start_at(0u, ups_unordered_row(), owned[i])], counts[i]);
        }
    }

    // Sort the keys in workgroup memory.
    let tile_starts = ups_sums_word_before(counts.x + counts.y) + vec2(0u, counts.x);
    ups_set_owned(tile_starts);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_striped(i) < span.len {
            // The clamp matters only if the device's subgroups misbehave.
            ups_keys_stage(ups_swizzled(min(ups_per_value_count(digits[i]) + ranks[i], UPS_TILE - 1u)), keys[i]);
        }
    }
    workgroupBarrier();
    // The results of the atomics are first used here, so their latency has been hidden behind the sort.
    ups_set_owned(starts + reserved_earlier - tile_starts);

    // Store them.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_keys_staged(ups_swizzled_striped(i));
    }
    digits = ups_digit_values(task.digit, keys);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = min(ups_per_value_count(digits[i]) + ups_striped(i), task.segment.span.len - 1u);
        if ups_striped(i) < span.len {
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                ups_set_target_word(false, position * UPS_KEY_WORDS + word, keys[i][word]);
            }
        }
    }
}
