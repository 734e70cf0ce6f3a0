// One digit's pass of Onesweep (Adinets and Merrill, 2022). A workgroup draws a tile, ranks its keys
// by digit value, sorts it in workgroup memory, looks back to learn where each value's keys go, and
// stores them there. Threads form groups, each with a consecutive part of the tile.
//
//   ups_stage     first  | counters of group 0 | counters of group 1 | ...     256 to a row
//                 then   | the tile's keys in order                        |
//                 then   | each further word of the elements in order      |
//   ups_shifts    for each digit value, its keys' place in the segment less their slot in the tile

const UPS_STAGE_WORDS = max(UPS_TILE * UPS_KEY_WORDS, UPS_MAX_COUNTER_ROWS * UPS_RADIX);

struct UpsTask {
    place: UpsPlace,
    // The tile within the segment, and its elements: none when there is nothing to do.
    index: u32,
    span: UpsSpan,
    digit_index: u32,
    // Its mask is zero in a dispatch that merely moves.
    digit: UpsDigit,
    stores_keys: u32,
}

// One digit value in this tile.
struct UpsTally {
    count: u32,
    shift: u32,
}

var<workgroup> ups_shared_task: UpsTask;
var<workgroup> ups_shifts: array<atomic<u32>, UPS_RADIX>;

var<private> ups_span: UpsSpan;
var<private> ups_segment_span: UpsSpan;
var<private> ups_digit_values: array<u32, UPS_ITEMS>;
// First each key's rank among its group's keys with the same digit value, then its slot.
var<private> ups_slots: array<u32, UPS_ITEMS>;
// Where in the segment each of the slots that this thread stores goes.
var<private> ups_positions: array<u32, UPS_ITEMS>;

fn ups_in_tile(i: u32) -> u32 {
    return (ups_group() * UPS_ITEMS + i) * ups_group_size() + ups_group_member();
}

// Padding reads the last element, so that no load sits behind a branch of its own.
fn ups_origin(i: u32) -> u32 {
    return ups_span.first + min(ups_in_tile(i), ups_span.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_slot(i: u32) -> u32 {
    return ups_slots[i];
}

fn ups_target(i: u32) -> u32 {
    return ups_segment_span.first + ups_positions[i];
}

// Padding lands past the segment's end. So may anything, if offsets make segments overlap.
fn ups_has_target(i: u32) -> bool {
    return ups_positions[i] < ups_segment_span.len;
}

// The digit values that this thread tallies and looks back for, if below UPS_RADIX.
fn ups_owned_value(i: u32) -> u32 {
    return ups_thread * UPS_OWNED + i;
}

// The dispatches take the digits that vary, in order. One or two more then merely move the
// elements, if that is what it takes for them to land in the output, and the rest do nothing.
fn ups_draw_task() -> UpsTask {
    let tile = atomicAdd(&ups_state[ups_params.dispatch], 1u);
    var task: UpsTask;
    task.place = ups_locate(tile);
    var digits_that_vary = atomicLoad(&ups_state[ups_slot_at(task.place.slot) + UPS_SLOT_VARYING]);
    var needed = max(countOneBits(digits_that_vary), ups_params.always_moves);
    needed += (ups_params.dispatches - needed) % 2u;
    if ups_params.dispatch < needed {
        task.index = tile - task.place.first_tile;
        task.span = ups_tiles_span(task.place.segment, task.index, 1u);
        task.stores_keys = u32(ups_params.keeps_keys != 0u || ups_params.dispatch + 1u < needed);
        for (var earlier = 0u; earlier < ups_params.dispatch; earlier++) {
            digits_that_vary &= digits_that_vary - 1u;
        }
        if digits_that_vary != 0u {
            task.digit_index = firstTrailingBit(digits_that_vary);
            task.digit = ups_digit(task.digit_index);
        }
    }
    return task;
}

// Starts each tally from where its value starts in the segment.
fn ups_start_tallies(task: UpsTask) -> array<UpsTally, UPS_OWNED> {
    var tallies: array<UpsTally, UPS_OWNED>;
    for (var i = 0u; i < UPS_OWNED; i++) { // unroll
        if task.digit.mask != 0u && ups_owned_value(i) < UPS_RADIX {
            tallies[i].shift = atomicLoad(&ups_state[ups_start_at(task.place.slot, task.digit_index, ups_owned_value(i))]);
        }
    }
    return tallies;
}

// Publishes the tile's counts, and turns each group's counters into where its keys start.
fn ups_tally(task: UpsTask, started: array<UpsTally, UPS_OWNED>) -> array<UpsTally, UPS_OWNED> {
    var tallies = started;
    var own_total = 0u;
    for (var i = 0u; i < UPS_OWNED; i++) { // unroll
        let value = ups_owned_value(i);
        if value < UPS_RADIX {
            for (var row = 0u; row < ups_counter_rows(); row++) {
                tallies[i].count += ups_counter_total(atomicLoad(&ups_stage[row * UPS_RADIX + value]));
            }
            ups_publish(task, value, tallies[i].count);
            own_total += tallies[i].count;
        }
    }
    var start = ups_sum_before(own_total);
    for (var i = 0u; i < UPS_OWNED; i++) { // unroll
        let value = ups_owned_value(i);
        if value < UPS_RADIX {
            tallies[i].shift -= start;
            for (var row = 0u; row < ups_counter_rows(); row++) {
                let counter = atomicLoad(&ups_stage[row * UPS_RADIX + value]);
                atomicStore(&ups_stage[row * UPS_RADIX + value], ups_counter_starts(counter, start));
                start += ups_counter_total(counter);
            }
        }
    }
    return tallies;
}

// Works out the targets from the staged keys, and stores those.
fn ups_store_keys(task: UpsTask) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_staged_key(i * UPS_THREADS + ups_thread);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_positions[i] = atomicLoad(&ups_shifts[ups_digit_value(task.digit, keys[i])]) + i * UPS_THREADS + ups_thread;
    }
    if task.stores_keys == 0u {
        return;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_target(i) {
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                ups_target_keys[ups_params.target_keys_at + ups_target(i) * UPS_KEY_STRIDE + word] = keys[i][word];
            }
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_onesweep(builtins: UpsBuiltins) {
    ups_enter(builtins);
    if ups_is_leader {
        ups_shared_task = ups_draw_task();
        atomicStore(&ups_late, 0u);
    }
    for (var word = ups_thread; word < ups_counter_rows() * UPS_RADIX; word += UPS_THREADS) {
        atomicStore(&ups_stage[word], 0u);
    }
    let task = workgroupUniformLoad(&ups_shared_task);
    if task.span.len == 0u {
        return;
    }
    ups_span = task.span;
    ups_segment_span = task.place.segment;

    var keys: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_load_key(ups_origin(i));
    }
    var tallies = ups_start_tallies(task);
    // The last tile is padded with keys that sort to its end.
    if task.span.len < UPS_TILE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_in_tile(i) >= task.span.len {
                keys[i] = ups_last_key();
            }
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_digit_values[i] = ups_digit_value(task.digit, keys[i]);
    }
    ups_rank_keys();
    workgroupBarrier();

    tallies = ups_tally(task, tallies);
    workgroupBarrier();

    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // Only subgroups that misbehave can rank a key past the tile.
        ups_slots[i] = min(ups_slots[i] + ups_group_start(ups_digit_values[i]), UPS_TILE - 1u);
    }
    workgroupBarrier();
    ups_settle_ties();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_key(ups_slot(i), keys[i]);
    }

    // Asked for now, the values arrive while the workgroup looks back.
    var values: array<u32, UPS_ITEMS>;
    if UPS_VALUE_WORDS > 0u {
        values = ups_load_words(true, 0u);
    }
    ups_look_back(task, tallies);
    ups_store_keys(task);
    if UPS_VALUE_WORDS > 0u {
        ups_store_words(true, 0u, values);
    }
    // Every compiler drops a dead branch, but not a loop that never runs.
    if UPS_VALUE_WORDS > 1u {
        ups_move_words(true, 1u, UPS_VALUE_WORDS);
    }
    if UPS_KEY_STRIDE > UPS_KEY_WORDS {
        ups_move_words(false, UPS_KEY_WORDS, UPS_KEY_STRIDE);
    }
}
