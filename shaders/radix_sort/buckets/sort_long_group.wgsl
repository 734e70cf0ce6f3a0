// Sorts the few bucket groups that `sort_group.wgsl` has left, because they outgrow its tile or hold a NaN or -0.
//
// One workgroup takes a whole group through a least-significant-digit radix sort. For each digit that varies, it copies
// the group to the scratch arrays, and brings it back to the target in that digit's order, a chunk at a time. This is
// slow, but it is right for a group of any length.
//
// Threads here read words that other threads have written. On AMD's GPUs a plain load may return a stale word even
// after `storageBarrier()`, because naga does not mark buffers coherent (wgpu issue 9221). So this kernel binds the
// arrays as atomics, which is why it is not a branch of `sort_group.wgsl` and does not import `arrays.wgsl`.

// UPS_CHUNK_BITS is the width of this kernel's digits.
#needs UPS_CHUNK_BITS
#import radix_sort/elements
#import radix_sort/buckets/groups
#import device/bounded_wait
#import workgroup/tile
#import workgroup/broadcast as ups_shared_group: WORDS = 2u
#import workgroup/histogram as ups_group_digits: BINS = ups_chunk_VALUES
#import workgroup/rank as ups_chunk: BITS = UPS_CHUNK_BITS, ITEMS = UPS_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE, IS_STRESSED = UPS_IS_STRESSED, note_repair = ups_note_fallback, SPOTS_EQUAL = false
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_TILE,ups_chunk_COUNTER_WORDS)
#import workgroup/vote as ups_lowest_varying: word = ups_lowest_varying
#import workgroup/vote as ups_varying_end: word = ups_varying_end

const_assert UPS_THREADS >= ups_chunk_VALUES;

// The sources are the scratch arrays of Onesweep's ping-pong, which start at their bindings' first words.
@group(0) @binding(2) var<storage, read_write> ups_source_keys: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> ups_target_keys: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> ups_source_values: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> ups_target_values: array<atomic<u32>>;

var<workgroup> ups_lowest_varying: atomic<u32>;
var<workgroup> ups_varying_end: atomic<u32>;

fn ups_get_word(of_target: bool, of_values: bool, at: u32) -> u32 {
    if of_target && of_values {
        return atomicLoad(&ups_target_values[ups_params.target_values_at + at]);
    } else if of_target {
        return atomicLoad(&ups_target_keys[ups_params.target_keys_at + at]);
    } else if of_values {
        return atomicLoad(&ups_source_values[at]);
    }
    return atomicLoad(&ups_source_keys[at]);
}

fn ups_put_word(of_target: bool, of_values: bool, at: u32, word: u32) {
    if of_target && of_values {
        atomicStore(&ups_target_values[ups_params.target_values_at + at], word);
    } else if of_target {
        atomicStore(&ups_target_keys[ups_params.target_keys_at + at], word);
    } else if of_values {
        atomicStore(&ups_source_values[at], word);
    } else {
        atomicStore(&ups_source_keys[at], word);
    }
}

// Loads one word of each of this thread's elements. Places past the end of the chunk read its last element.
fn ups_chunk_words(of_target: bool, of_values: bool, chunk: UpsSpan, word: u32) -> array<u32, UPS_ITEMS> {
    var words: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let index = chunk.first + min(ups_chunk_place(i), chunk.len - 1u);
        words[i] = ups_get_word(of_target, of_values, index * ups_stride(of_values) + word);
    }
    return words;
}

fn ups_chunk_keys(of_target: bool, chunk: UpsSpan) -> array<UpsKey, UPS_ITEMS> {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        let words = ups_chunk_words(of_target, false, chunk, word);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            keys[i][word] = words[i];
        }
    }
    return keys;
}

// Copies a chunk of the keys or of the values from the scratch array to the target, or the other way.
fn ups_move_array(to_target: bool, of_values: bool, chunk: UpsSpan, destinations: array<u32, UPS_ITEMS>) {
    for (var word = 0u; word < ups_stride(of_values); word++) {
        let words = ups_chunk_words(!to_target, of_values, chunk, word);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_chunk_place(i) < chunk.len {
                ups_put_word(to_target, of_values, destinations[i] * ups_stride(of_values) + word, words[i]);
            }
        }
    }
}

fn ups_move_chunk(to_target: bool, chunk: UpsSpan, destinations: array<u32, UPS_ITEMS>) {
    ups_move_array(to_target, false, chunk, destinations);
    if UPS_PAYLOAD_WORDS > 0u {
        ups_move_array(to_target, true, chunk, destinations);
    }
}

// Returns the digit that starts at bit `below` of each of this thread's keys. Padding gets the highest value.
fn ups_chunk_digits(of_target: bool, chunk: UpsSpan, below: u32) -> array<u32, UPS_ITEMS> {
    let keys = ups_chunk_keys(of_target, chunk);
    let mask = ups_low_bits(min(ups_params.bits - below, UPS_CHUNK_BITS));
    var digits: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let digit = ups_key_ordered(ups_key_canonical(keys[i]), ups_params.low_bit + below)[0] & mask;
        digits[i] = select(mask, digit, ups_chunk_place(i) < chunk.len);
    }
    return digits;
}

// Returns the range of bits, from the lowest to the highest, in which the group's sortable keys differ.
fn ups_varying_bits(span: UpsSpan) -> UpsSpan {
    if ups_is_leader {
        atomicStore(&ups_lowest_varying, UPS_KEY_BITS);
        atomicStore(&ups_varying_end, 0u);
    }
    workgroupBarrier();
    let first = ups_key_sortable(ups_chunk_keys(UPS_IS_IN_PLACE, UpsSpan(span.first, 1u))[0]);
    var differences: UpsKey;
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let keys = ups_chunk_keys(UPS_IS_IN_PLACE, ups_part(span, done, UPS_TILE));
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
                differences[word] |= ups_key_sortable(keys[i])[word] ^ first[word];
            }
        }
    }
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        if differences[word] != 0u {
            atomicMin(&ups_lowest_varying, 32u * word + firstTrailingBit(differences[word]));
            atomicMax(&ups_varying_end, 32u * word + firstLeadingBit(differences[word]) + 1u);
        }
    }
    let end = ups_varying_end_outcome();
    let lowest = min(ups_lowest_varying_outcome(), end);
    return UpsSpan(lowest, end - lowest);
}

// Counts the group's digit values, and copies the group to the scratch arrays if it is in the target. Thread t returns
// where the digit value t starts.
fn ups_count_and_copy_out(span: UpsSpan, below: u32, is_in_target: bool) -> u32 {
    ups_group_digits_clear();
    storageBarrier();
    workgroupBarrier();
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let chunk = ups_part(span, done, UPS_TILE);
        let digits = ups_chunk_digits(is_in_target, chunk, below);
        var places: array<u32, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            places[i] = chunk.first + ups_chunk_place(i);
            ups_group_digits_add(digits[i]);
        }
        if is_in_target {
            ups_move_chunk(false, chunk, places);
        }
    }
    storageBarrier();
    workgroupBarrier();
    return ups_chunk_sums_word_before(ups_group_digits_count(ups_thread % ups_chunk_VALUES));
}

// Moves a chunk from the scratch arrays to its places in the target. In thread t, `start` is where the chunk's keys
// with the digit value t go, and the result is where those of the next chunk go.
fn ups_scatter_back(span: UpsSpan, chunk: UpsSpan, below: u32, start: u32) -> u32 {
    let digits = ups_chunk_digits(false, chunk, below);
    ups_chunk_clear();
    workgroupBarrier();
    let ranks = ups_chunk_in_groups(digits);
    workgroupBarrier();
    let counts = ups_chunk_count();
    let offset = start - ups_chunk_start(counts)[0];
    if ups_thread < ups_chunk_VALUES {
        atomicStore(&ups_group_digits_counts[ups_thread], offset);
    }
    workgroupBarrier();
    var places = ups_chunk_slots(digits, ranks);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        places[i] = span.first + min(places[i] + ups_group_digits_count(digits[i]), span.len - 1u);
    }
    ups_move_chunk(true, chunk, places);
    return start + counts[0];
}

fn ups_sort_long_group(span: UpsSpan) {
    let bits = ups_varying_bits(span);
    // If the group starts in the scratch arrays, it needs one round to reach the target even if its keys are all equal.
    let end = bits.first + max(bits.len, u32(!UPS_IS_IN_PLACE));
    for (var below = bits.first; below < end; below += UPS_CHUNK_BITS) {
        var start = ups_count_and_copy_out(span, below, UPS_IS_IN_PLACE || below > bits.first);
        for (var done = 0u; done < span.len; done += UPS_TILE) {
            start = ups_scatter_back(span, ups_part(span, done, UPS_TILE), below, start);
        }
        workgroupBarrier();
    }
}

// The workgroups take the listed groups in turn, so no choice of keys can give one workgroup most of the groups.
@compute @workgroup_size(UPS_THREADS)
fn ups_sort_long_groups(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let step = ups_params.long_group_workgroups;
    for (var nth = ups_params.first_workgroup + group.x; nth < ups_bucket_groups(); nth += step) {
        if ups_is_leader {
            var found: UpsSpan;
            if nth < ups_long_groups() {
                found = ups_bucket_group(min(ups_long_group(nth), ups_bucket_groups() - 1u));
            }
            ups_shared_group_put(0u, found.first);
            ups_shared_group_put(1u, found.len);
        }
        let words = ups_shared_group_get();
        if words[1] == 0u {
            return;
        }
        ups_sort_long_group(UpsSpan(words[0], words[1]));
    }
}
