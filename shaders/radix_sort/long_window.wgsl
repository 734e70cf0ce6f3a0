// Sorts the few windows that `finish.wgsl` has left, because they outgrow its tile or hold a NaN or -0. One
// workgroup takes each. For each digit that varies it copies the window to the spare arrays, and brings it
// back in that digit's order, a chunk at a time.
//
// Threads here read words that other threads have written. On AMD's GPUs a plain load may return a stale
// word even after `storageBarrier()`, because naga does not mark buffers coherent (wgpu issue 9221). So
// this kernel binds the arrays as atomics, which is why it is not a branch of `finish.wgsl`.

#needs UPS_CHUNK_BITS
#import radix_sort/elements
#import radix_sort/windows/sampled
#import device/stall/*
#import workgroup/tile
#import workgroup/broadcast/* as ups_long_window: WORDS = 2u
#import workgroup/histogram as ups_window_digits: BINS = ups_chunk_VALUES
#import workgroup/rank as ups_chunk: BITS = UPS_CHUNK_BITS, ITEMS = UPS_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE, IS_STRESSED = UPS_IS_STRESSED, note_mending = ups_note_fallback
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_TILE,ups_chunk_group_WORDS)
#import workgroup/vote/* as ups_lowest_varying: word = ups_lowest_varying
#import workgroup/vote/* as ups_varying_end: word = ups_varying_end

const_assert UPS_THREADS >= ups_chunk_VALUES;

// The sources are the spare arrays, which start at their bindings' first words.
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

// One word of each of this thread's elements. Places past the chunk read its last element.
fn ups_chunk_words(of_target: bool, of_values: bool, chunk: UpsSpan, word: u32) -> array<u32, UPS_ITEMS> {
    var words: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let index = chunk.first + min(ups_chunk_place(i), chunk.len - 1u);
        words[i] = ups_get_word(of_target, of_values, index * ups_stride(of_values) + word);
    }
    return words;
}

// This thread's keys of a chunk.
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

// Copies a chunk of the keys or of the values between the spare array and the target.
fn ups_carry_array(to_target: bool, of_values: bool, chunk: UpsSpan, destinations: array<u32, UPS_ITEMS>) {
    for (var word = 0u; word < ups_stride(of_values); word++) {
        let words = ups_chunk_words(!to_target, of_values, chunk, word);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_chunk_place(i) < chunk.len {
                ups_put_word(to_target, of_values, destinations[i] * ups_stride(of_values) + word, words[i]);
            }
        }
    }
}

fn ups_carry(to_target: bool, chunk: UpsSpan, destinations: array<u32, UPS_ITEMS>) {
    ups_carry_array(to_target, false, chunk, destinations);
    if UPS_PAYLOAD_WORDS > 0u {
        ups_carry_array(to_target, true, chunk, destinations);
    }
}

// The digit above the lowest `below` bits of each of this thread's keys. Padding has the highest value.
fn ups_chunk_digits(of_target: bool, chunk: UpsSpan, below: u32) -> array<u32, UPS_ITEMS> {
    let keys = ups_chunk_keys(of_target, chunk);
    let mask = ups_low_bits(min(ups_params.bits - below, UPS_CHUNK_BITS));
    var digits: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        digits[i] = select(mask, ups_key_ordered(ups_key_canonical(keys[i]), ups_params.low_bit + below)[0] & mask, ups_chunk_place(i) < chunk.len);
    }
    return digits;
}

// The bits of the sortable keys from the lowest that varies to the highest.
fn ups_varying_bits(window: UpsSpan) -> UpsSpan {
    if ups_is_leader {
        atomicStore(&ups_lowest_varying, UPS_KEY_BITS);
        atomicStore(&ups_varying_end, 0u);
    }
    workgroupBarrier();
    let first = ups_key_sortable(ups_chunk_keys(UPS_IS_IN_PLACE, UpsSpan(window.first, 1u))[0]);
    var differences: UpsKey;
    for (var done = 0u; done < window.len; done += UPS_TILE) {
        let keys = ups_chunk_keys(UPS_IS_IN_PLACE, ups_part(window, done, UPS_TILE));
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

// Counts the window's digits, and copies it to the spare arrays if it is in the target. Returns where the
// digit value with this thread's number starts.
fn ups_set_aside(window: UpsSpan, below: u32, is_in_target: bool) -> u32 {
    ups_window_digits_clear();
    storageBarrier();
    workgroupBarrier();
    for (var done = 0u; done < window.len; done += UPS_TILE) {
        let chunk = ups_part(window, done, UPS_TILE);
        let digits = ups_chunk_digits(is_in_target, chunk, below);
        var places: array<u32, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            places[i] = chunk.first + ups_chunk_place(i);
            ups_window_digits_add(digits[i]);
        }
        if is_in_target {
            ups_carry(false, chunk, places);
        }
    }
    storageBarrier();
    workgroupBarrier();
    return ups_chunk_sums_word_before(ups_window_digits_count(ups_thread % ups_chunk_VALUES));
}

// Moves a chunk from the spare arrays to its places in the target. `start` is where the keys go that have this
// thread's number as their digit, and the result is where the next chunk's go.
fn ups_bring_back(window: UpsSpan, chunk: UpsSpan, below: u32, start: u32) -> u32 {
    let digits = ups_chunk_digits(false, chunk, below);
    ups_chunk_clear();
    workgroupBarrier();
    let ranks = ups_chunk_in_groups(digits);
    workgroupBarrier();
    let counts = ups_chunk_count();
    let shift = start - ups_chunk_start(counts)[0];
    if ups_thread < ups_chunk_VALUES {
        atomicStore(&ups_window_digits_counts[ups_thread], shift);
    }
    workgroupBarrier();
    var places = ups_chunk_slots(digits, ranks);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        places[i] = window.first + min(places[i] + ups_window_digits_count(digits[i]), window.len - 1u);
    }
    ups_carry(true, chunk, places);
    return start + counts[0];
}

fn ups_sort_long_window(window: UpsSpan) {
    let bits = ups_varying_bits(window);
    // Equal keys too have to reach the target.
    let end = bits.first + max(bits.len, u32(!UPS_IS_IN_PLACE));
    for (var below = bits.first; below < end; below += UPS_CHUNK_BITS) {
        var start = ups_set_aside(window, below, UPS_IS_IN_PLACE || below > bits.first);
        for (var done = 0u; done < window.len; done += UPS_TILE) {
            start = ups_bring_back(window, ups_part(window, done, UPS_TILE), below, start);
        }
        workgroupBarrier();
    }
}

// The workgroups take the listed windows in turn, so no choice of keys can give one of them most of the work.
@compute @workgroup_size(UPS_THREADS)
fn ups_sort_long_windows(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    for (var nth = ups_params.first_workgroup + group.x; nth < ups_windows(); nth += ups_params.long_window_workgroups) {
        if ups_is_leader {
            var found: UpsSpan;
            if nth < ups_left_windows() {
                found = ups_window_at(min(ups_left_window(nth), ups_windows() - 1u));
            }
            ups_long_window_put(0u, found.first);
            ups_long_window_put(1u, found.len);
        }
        let words = ups_long_window_get();
        if words[1] == 0u {
            return;
        }
        ups_sort_long_window(UpsSpan(words[0], words[1]));
    }
}
