// Sorts any window in one workgroup: the slow way, for the few that outgrow a tile or crowd a bin. For
// each digit that varies it copies the window to the spare arrays, and brings it back in that digit's
// order, a chunk at a time. The spare arrays are the kernel's sources, which it binds as writable.

#needs ups_stage_words
#import radix_sort/move
#import workgroup/histogram as ups_window_digits: BINS = ups_chunk_VALUES
#import workgroup/load as ups_chunk_keys: Item = UpsKey, ITEMS = UPS_CHUNK_ITEMS, place = ups_chunk_place, read = ups_read_spare_key
#import workgroup/rank as ups_chunk: BITS = UPS_CHUNK_BITS, ITEMS = UPS_CHUNK_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE*UPS_KEY_WORDS

// With eight, the portable path's counters would not fit 16 KiB.
const UPS_CHUNK_BITS = 7u;
const UPS_CHUNK_ITEMS = 4u;
const_assert UPS_THREADS >= ups_chunk_VALUES;

var<workgroup> ups_lowest_varying: atomic<u32>;
var<workgroup> ups_varying_end: atomic<u32>;

fn ups_read_spare_key(index: u32, i: u32) -> UpsKey {
    var key: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        key[word] = ups_source_keys[index * UPS_KEY_STRIDE + word];
    }
    return key;
}

fn ups_chunk_digit(key: UpsKey, below: u32) -> u32 {
    return ups_key_ordered(key, ups_params.low_bit + below)[0] & ups_low_bits(min(ups_params.bits - below, UPS_CHUNK_BITS));
}

// The bits of the sortable keys from the lowest that varies to the highest.
fn ups_varying_bits(window: UpsSpan) -> UpsSpan {
    if ups_is_leader {
        atomicStore(&ups_lowest_varying, UPS_KEY_BITS);
        atomicStore(&ups_varying_end, 0u);
    }
    workgroupBarrier();
    let first = ups_key_sortable(ups_load_key(window.first));
    var differences: UpsKey;
    for (var place = ups_thread; place < window.len; place += UPS_THREADS) {
        let key = ups_key_sortable(ups_load_key(window.first + place));
        for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
            differences[word] |= key[word] ^ first[word];
        }
    }
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        if differences[word] != 0u {
            atomicMin(&ups_lowest_varying, 32u * word + firstTrailingBit(differences[word]));
            atomicMax(&ups_varying_end, 32u * word + firstLeadingBit(differences[word]) + 1u);
        }
    }
    let end = workgroupUniformLoad(&ups_varying_end);
    let lowest = min(workgroupUniformLoad(&ups_lowest_varying), end);
    return UpsSpan(lowest, end - lowest);
}

// Returns where the digit value with this thread's number starts.
fn ups_set_aside(window: UpsSpan, below: u32, is_in_target: bool) -> u32 {
    ups_window_digits_clear();
    storageBarrier();
    workgroupBarrier();
    for (var index = window.first + ups_thread; index < window.first + window.len; index += UPS_THREADS) {
        for (var word = index * UPS_KEY_STRIDE; word < (index + 1u) * UPS_KEY_STRIDE && is_in_target; word++) {
            ups_source_keys[word] = ups_target_keys[ups_params.target_keys_at + word];
        }
        for (var word = index * UPS_PAYLOAD_WORDS; word < (index + 1u) * UPS_PAYLOAD_WORDS && is_in_target; word++) {
            ups_source_values[word] = ups_target_values[ups_params.target_values_at + word];
        }
        ups_window_digits_add(ups_chunk_digit(ups_read_spare_key(index, 0u), below));
    }
    storageBarrier();
    workgroupBarrier();
    return ups_chunk_sums_before(array(ups_window_digits_count(ups_thread % ups_chunk_VALUES)))[0];
}

fn ups_bring_back(origin: u32, destination: u32) {
    for (var word = 0u; word < UPS_KEY_STRIDE; word++) {
        ups_target_keys[ups_params.target_keys_at + destination * UPS_KEY_STRIDE + word] = ups_source_keys[origin * UPS_KEY_STRIDE + word];
    }
    for (var word = 0u; word < UPS_PAYLOAD_WORDS; word++) {
        ups_target_values[ups_params.target_values_at + destination * UPS_PAYLOAD_WORDS + word] = ups_source_values[origin * UPS_PAYLOAD_WORDS + word];
    }
}

// Brings back the chunk that starts `rest`. Takes and returns where this thread's digit value goes on.
fn ups_bring_back_chunk(window: UpsSpan, rest: UpsSpan, below: u32, start: u32) -> u32 {
    var keys: array<UpsKey, UPS_CHUNK_ITEMS>;
    ups_chunk_keys_load(&keys, rest);
    ups_chunk_keys_pad(&keys, rest.len, ups_key_last());
    var digits: array<u32, UPS_CHUNK_ITEMS>;
    for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
        digits[i] = ups_chunk_digit(keys[i], below);
    }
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
    let slots = ups_chunk_slots(digits, ranks);
    for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
        let position = slots[i] + ups_window_digits_count(digits[i]);
        if ups_chunk_place(i) < rest.len && position < window.len {
            ups_bring_back(rest.first + ups_chunk_place(i), window.first + position);
        }
    }
    return start + counts[0];
}

fn ups_sort_crowded(window: UpsSpan) {
    let bits = ups_varying_bits(window);
    // Equal keys too have to reach the target.
    let end = bits.first + max(bits.len, u32(!UPS_IS_IN_PLACE));
    for (var below = bits.first; below < end; below += UPS_CHUNK_BITS) {
        var start = ups_set_aside(window, below, UPS_IS_IN_PLACE || below > bits.first);
        for (var done = 0u; done < window.len; done += UPS_THREADS * UPS_CHUNK_ITEMS) {
            start = ups_bring_back_chunk(window, UpsSpan(window.first + done, window.len - done), below, start);
        }
        workgroupBarrier();
    }
}
