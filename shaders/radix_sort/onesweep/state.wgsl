// What the kernels of Onesweep (Adinets and Merrill, 2022) share. Onesweep is a least-significant-digit radix sort
// with digits of 8 bits, in these dispatches:
//
//   prepare.wgsl     clears the state, and lists the segments that are too long for the local sort
//   histogram.wgsl   reads the keys once, and finds where each value of each digit starts in the output
//   pass.wgsl        once for each digit: moves the elements into the stable order of that digit
//
// For a whole input of keys without values, the faster `unordered_pass.wgsl` takes the first pass.
//
// Every long row or segment is sorted by itself within the same dispatches, and a whole input is a single segment.
// A plan cannot know which digits vary among the keys, so it always dispatches every pass. Each pass works out from
// the histogram's flags whether it sorts by a digit, copies, or has nothing to do.
//
// The blocks under `#if sort_buckets` are the hooks of the bucket routes, which replace most passes by a sort in
// workgroup memory. Plain Onesweep is complete without them; `buckets/groups.wgsl` introduces those routes.
// `shaders/README.md` explains `#import`, `$name` and `ups_params`.

#choice sort_buckets: none, top_digit, sampled

// UPS_PASS_TILE is the number of elements in a tile of the passes, whatever the tile of this kernel is.
#needs UPS_DIGIT_BITS, UPS_HEADER_WORDS, UPS_PASS_TILE
#import core/bounds
#import radix_sort/arrays
#import workgroup/broadcast as ups_shared_task: WORDS = 13u
#import workgroup/thread
#if sort_buckets == top_digit
#import radix_sort/buckets/top_digit
#elif sort_buckets == sampled
#import radix_sort/buckets/sampled
#endif
#if sort_buckets != none
// Both of those files define these two hooks.
#needs ups_bucket_digits, ups_find_cuts_in_idle_pass
#endif

// ---- Digits ----

const UPS_RADIX = 1u << UPS_DIGIT_BITS;

// A digit is the bits of `mask`, after the key's ordered form has been shifted right by `shift`.
struct UpsDigit {
    shift: u32,
    mask: u32,
}

fn ups_digits() -> u32 {
    return ups_div_ceil(ups_params.bits, UPS_DIGIT_BITS);
}

// Returns the digit with this index, counting from the least significant. The last one may have fewer bits.
fn ups_digit(index: u32) -> UpsDigit {
#if sort_buckets == sampled
    return ups_sampled_digit(index);
#else
    let below = UPS_DIGIT_BITS * index;
    return UpsDigit(ups_params.low_bit + below, ups_low_bits(ups_params.bits - below) % UPS_RADIX);
#endif
}

// Returns the value of `digit` in a canonical key.
fn ups_digit_of_key(digit: UpsDigit, key: UpsKey) -> u32 {
    return ups_key_ordered(key, digit.shift)[0] & digit.mask;
}

// Returns the value by which a pass sorts a canonical key.
fn ups_digit_value(digit: UpsDigit, key: UpsKey) -> u32 {
#if sort_buckets == sampled
    if ups_is_by_cdf() {
        return ups_digit_of_quantile(digit, key);
    }
#endif
    return ups_digit_of_key(digit, key);
}

// Returns `ups_digit_value` for all of a thread's keys.
fn ups_digit_values(digit: UpsDigit, keys: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    var values: array<u32, UPS_ITEMS>;
#if sort_buckets == sampled
    // The branch stands outside the loops so that it is taken once, and not for each key.
    if ups_is_by_cdf() {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            values[i] = ups_digit_of_quantile(digit, keys[i]);
        }
        return values;
    }
#endif
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        values[i] = ups_digit_of_key(digit, keys[i]);
    }
    return values;
}

// ---- The state buffer ----
//
// The buffer is zero at the start of a run, and has three parts:
//
//   a header    A ticket counter for each pass, and the two counters that hand out entries and tiles to segments.
//   entries     One for each long segment: a header with the segment's span, first tile and flags, and then for each
//               digit a row of UPS_RADIX words, which says where each of its values starts in the segment.
//   a tail      For the caller's segments: for each tile, one more than the index of its entry, or zero.
//               For a whole input: more rows, which continue the numbering of the digits' rows.

@group(0) @binding(7) var<storage, read_write> ups_state: array<atomic<u32>>;

// Words of the header. The first eight are the passes' ticket counters, and word 10 belongs to buckets/sampled.wgsl.
const UPS_ENTRIES_TAKEN = 8u;
const UPS_TILES_TAKEN = 9u;
const UPS_DIRECT_PASS_TICKETS = 11u;

// Words of an entry's header.
const UPS_ENTRY_FIRST = 0u;
const UPS_ENTRY_LEN = 1u;
const UPS_ENTRY_FIRST_TILE = 2u;
const UPS_ENTRY_FLAGS = 3u;

// The flags hold what the histogram has found out about the segment's keys. The low byte has a bit for each digit
// that is not the same in all of them.
const UPS_VARYING_DIGITS = 0xffu;
// Some key is a NaN or -0 in numeric order.
const UPS_MAY_HAVE_TIES = 1u << 29u;
const UPS_OUT_OF_ORDER = 1u << 31u;

fn ups_entry_at(entry: u32) -> u32 {
    return UPS_HEADER_WORDS + entry * (UPS_HEADER_WORDS + ups_digits() * UPS_RADIX);
}

fn ups_start_at(entry: u32, digit: u32, value: u32) -> u32 {
    return ups_entry_at(entry) + UPS_HEADER_WORDS + digit * UPS_RADIX + value;
}

fn ups_entry_of_tile_at(tile: u32) -> u32 {
    return ups_entry_at(ups_params.entries) + tile;
}

// The first row of a whole input's tail belongs to `unordered_pass.wgsl`, and the bucket routes have the others.
fn ups_unordered_row() -> u32 {
    return ups_digits();
}

fn ups_first_bucket_row() -> u32 {
    return ups_digits() + 1u;
}

// ---- Segments and tiles ----

// How the input is cut into segments. Any value but these two means segments that the caller has marked.
override UPS_LAYOUT: u32 = 0u;
const UPS_WHOLE = 0u;
const UPS_ROWS = 1u;

// Tiles are numbered through all the segments, and each segment starts a new tile.
struct UpsLongSegment {
    entry: u32,
    span: UpsSpan,
    first_tile: u32,
}

fn ups_tiles_per_row() -> u32 {
    return ups_div_ceil(ups_params.row_length, UPS_PASS_TILE);
}

// Returns the segment to which `tile` belongs, or an empty one if the tile is not in use.
fn ups_segment_of_tile(tile: u32, count: u32) -> UpsLongSegment {
    if UPS_LAYOUT == UPS_WHOLE {
        return UpsLongSegment(0u, UpsSpan(0u, count), 0u);
    }
    if tile >= ups_params.tiles {
        return UpsLongSegment();
    }
    if UPS_LAYOUT == UPS_ROWS {
        let row = tile / ups_tiles_per_row();
        let span = ups_part(UpsSpan(0u, count), row * ups_params.row_length, ups_params.row_length);
        return UpsLongSegment(row, span, row * ups_tiles_per_row());
    }
    let listed = atomicLoad(&ups_state[ups_entry_of_tile_at(tile)]);
    if listed == 0u {
        return UpsLongSegment();
    }
    let at = ups_entry_at(listed - 1u);
    let span = UpsSpan(atomicLoad(&ups_state[at + UPS_ENTRY_FIRST]), atomicLoad(&ups_state[at + UPS_ENTRY_LEN]));
    return UpsLongSegment(listed - 1u, span, atomicLoad(&ups_state[at + UPS_ENTRY_FIRST_TILE]));
}

// Returns the count, or zero if so few elements are live that the plan's local sort takes them all.
fn ups_long_count() -> u32 {
    return select(ups_count(), 0u, ups_count() <= ups_params.short_length);
}

// Returns the number of live elements, in any dispatch after the histogram.
fn ups_live_count() -> u32 {
#if sort_buckets == sampled
    return ups_choice.count;
#else
    return ups_long_count();
#endif
}

// ---- What a pass has to do ----

// The work that a segment needs, which follows from the histogram's flags.
struct UpsSchedule {
    // A bit for each digit to sort by. The passes take them in turn, from the lowest.
    digits: u32,
    // The number of passes that move the elements. Those beyond the digits only copy.
    passes: u32,
    // The number of the dispatch that takes the first of them. It is 1 if that is the direct pass, and otherwise 0.
    first_dispatch: u32,
    // Whether the passes sort only into buckets, which a later kernel finishes.
    leaves_buckets: bool,
    has_ties: bool,
}

fn ups_schedule_of(entry: u32) -> UpsSchedule {
    let flags = atomicLoad(&ups_state[ups_entry_at(entry) + UPS_ENTRY_FLAGS]);
    let has_ties = UPS_HAS_NUMERIC_KEYS && (flags & UPS_MAY_HAVE_TIES) != 0u;
    // Keys that are already in order need no digit at all.
    let digits = select(0u, flags & UPS_VARYING_DIGITS, flags >= UPS_OUT_OF_ORDER);
#if sort_buckets != none
    let bucket_digits = ups_bucket_digits(flags, digits);
    if bucket_digits != 0u {
        return UpsSchedule(bucket_digits, countOneBits(bucket_digits), 0u, true, has_ties);
    }
#endif
    // The dispatches ping-pong between two arrays, and the last one writes the caller's output. The elements
    // therefore end there only if an even number of dispatches is left idle. If the number would be odd, a sort in
    // place has to end with a pass that only copies. A sort into a separate output may instead have a *direct pass*:
    // an extra dispatch that reads the input and writes where dispatch 1 would, and so replaces dispatches 0 and 1.
    let passes = max(countOneBits(digits), ups_params.always_moves);
    let is_odd = (ups_params.dispatches - passes) % 2u;
    let first_dispatch = is_odd & ups_params.has_direct_pass;
    return UpsSchedule(digits, passes + is_odd - first_dispatch, first_dispatch, false, has_ties);
}

// What one workgroup of a pass has to do.
struct UpsTask {
    segment: UpsLongSegment,
    // The index of the tile within its segment, and the tile's elements. There are none if the workgroup is idle.
    index: u32,
    span: UpsSpan,
    digit_index: u32,
    // The mask is zero if there is no digit to sort by, and the elements are only copied.
    digit: UpsDigit,
    // The last pass of an argsort need not write the keys, since nobody reads them again.
    stores_keys: u32,
    has_ties: u32,
    // The number of passes that have moved the segment before this one.
    pass_index: u32,
}

// Returns the task for `tile` in the pass with the number `ups_params.dispatch`.
fn ups_task_of(tile: u32) -> UpsTask {
    var task: UpsTask;
    task.segment = ups_segment_of_tile(tile, ups_live_count());
    let schedule = ups_schedule_of(task.segment.entry);
    // For dispatch 0 this wraps round if the direct pass comes first.
    task.pass_index = ups_params.dispatch - schedule.first_dispatch;
    let is_replaced = ups_params.dispatch == 1u && ups_params.is_direct_pass != schedule.first_dispatch;
    if task.pass_index < schedule.passes && !is_replaced {
        task.index = tile - task.segment.first_tile;
        task.span = ups_part(task.segment.span, task.index * UPS_PASS_TILE, UPS_PASS_TILE);
        let has_later_digit = task.pass_index + 1u < countOneBits(schedule.digits);
        task.stores_keys = u32(ups_params.writes_keys != 0u || schedule.leaves_buckets || has_later_digit);
        task.has_ties = u32(schedule.has_ties);
        // Each earlier pass has taken the lowest digit that was left.
        var digits_left = schedule.digits;
        for (var earlier = 0u; earlier < task.pass_index; earlier++) {
            digits_left &= digits_left - 1u;
        }
        if digits_left != 0u && task.span.len > 0u {
            task.digit_index = firstTrailingBit(digits_left);
            task.digit = ups_digit(task.digit_index);
        }
    }
    return task;
}

// The leader thread works the task out, and hands it to the others with this function.
fn ups_put_task(task: UpsTask) {
    let words = array(
        task.segment.entry, task.segment.span.first, task.segment.span.len, task.segment.first_tile,
        task.index, task.span.first, task.span.len,
        task.digit_index, task.digit.shift, task.digit.mask, task.stores_keys, task.has_ties,
        task.pass_index,
    );
    for (var word = 0u; word < 13u; word++) { // unroll
        ups_shared_task_put(word, words[word]);
    }
}

// Returns the leader's task as a uniform value. This function is a barrier.
fn ups_get_task() -> UpsTask {
    let words = ups_shared_task_get();
    return UpsTask(
        UpsLongSegment(words[0], UpsSpan(words[1], words[2]), words[3]),
        words[4], UpsSpan(words[5], words[6]),
        words[7], UpsDigit(words[8], words[9]), words[10], words[11], words[12],
    );
}

// ---- What both kinds of pass do with a tile ----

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
