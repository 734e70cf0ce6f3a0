// What the two kinds of pass, `pass.wgsl` and `unordered_pass.wgsl`, both do with a tile: they lay it out in
// workgroup memory without bank conflicts, or copy it if there is no digit to sort by.

#import radix_sort/onesweep/state
#import workgroup/tile

// With evenly spaced keys every digit value gets the same number of slots, and the keys of one subgroup can then all
// fall into the same memory bank. To prevent that, each row of 32 slots is swizzled by XOR with its row number. For
// tiles of other sizes than these, at most four of 32 keys collide, which costs less than the swizzle.
const UPS_NEEDS_SWIZZLE = UPS_PASS_TILE % 2048u == 0u && UPS_THREADS % 32u == 0u;
// The pattern repeats within UPS_THREADS slots, so that a thread reads all of its own slots from one base address.
const UPS_SWIZZLE_ROWS = select(1u, (1u << countTrailingZeros(UPS_THREADS)) / 32u, UPS_NEEDS_SWIZZLE);

// Returns where a slot of the sorted tile lies in workgroup memory.
fn ups_swizzled(slot: u32) -> u32 {
    return slot ^ (slot / 32u % UPS_SWIZZLE_ROWS);
}

// Equals `ups_swizzled(ups_striped(i))`.
fn ups_swizzled_striped(i: u32) -> u32 {
    return i * UPS_THREADS + ups_swizzled(ups_thread);
}

// The number of loads that a thread has in flight during a copy. More would add more to the time to compile a pass
// than they take off the time of a copy.
const UPS_COPIED_AT_ONCE = max(8u, (UPS_ITEMS + 1u) / 2u);

fn ups_copy_array(of_values: bool, span: UpsSpan) {
    let end = (span.first + span.len) * ups_stride(of_values);
    let step = UPS_COPIED_AT_ONCE * UPS_THREADS;
    for (var first = span.first * ups_stride(of_values) + ups_thread; first < end; first += step) {
        var places: array<u32, UPS_COPIED_AT_ONCE>;
        var words: array<u32, UPS_COPIED_AT_ONCE>;
        for (var i = 0u; i < UPS_COPIED_AT_ONCE; i++) { // unroll
            // Past the end, the thread copies its first word again. With a branch instead, NVIDIA's compiler would
            // sink each load into the branch of its store, and the loads would no longer overlap.
            places[i] = select(first, first + i * UPS_THREADS, first + i * UPS_THREADS < end);
            words[i] = ups_source_word(of_values, places[i]);
        }
        for (var i = 0u; i < UPS_COPIED_AT_ONCE; i++) { // unroll
            ups_set_target_word(of_values, places[i], words[i]);
        }
    }
}

// Copies the task's elements from the source to the target. An idle task has none.
fn ups_copy_task(task: UpsTask) {
    if task.stores_keys != 0u {
        ups_copy_array(false, task.span);
    }
    if UPS_PAYLOAD_WORDS > 0u && ups_params.values_are_indices != 0u {
        for (var place = ups_thread; place < task.span.len; place += UPS_THREADS) {
            ups_set_target_word(true, task.span.first + place, task.span.first + place);
        }
    } else if UPS_PAYLOAD_WORDS > 0u {
        ups_copy_array(true, task.span);
    }
}
