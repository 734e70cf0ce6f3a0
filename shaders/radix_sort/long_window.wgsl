// Sorts any window in one workgroup: the slow way, for the few that outgrow a tile. For each digit that
// varies it copies the window to the spare arrays, and brings it back in that digit's order, a chunk at a time.

#import radix_sort/chunk
#import workgroup/histogram as ups_window_digits: BINS = ups_chunk_VALUES
#import workgroup/vote/* as ups_lowest_varying: word = ups_lowest_varying
#import workgroup/vote/* as ups_varying_end: word = ups_varying_end

const UPS_LONG_WINDOW_WORDS = ups_chunk_group_WORDS;

var<workgroup> ups_lowest_varying: atomic<u32>;
var<workgroup> ups_varying_end: atomic<u32>;

// Padding has the highest value.
fn ups_chunk_digits(of_target: bool, chunk: UpsSpan, below: u32) -> array<u32, UPS_CHUNK_ITEMS> {
    let keys = ups_chunk_keys(of_target, chunk);
    let mask = ups_low_bits(min(ups_params.bits - below, UPS_CHUNK_BITS));
    var digits: array<u32, UPS_CHUNK_ITEMS>;
    for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
        digits[i] = select(mask, ups_key_ordered(keys[i], ups_params.low_bit + below)[0] & mask, ups_chunk_place(i) < chunk.len);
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
    let first = ups_key_sortable(ups_load_key(window.first));
    var differences: UpsKey;
    for (var done = 0u; done < window.len; done += UPS_CHUNK) {
        let keys = ups_chunk_keys(UPS_IS_IN_PLACE, ups_part(window, done, UPS_CHUNK));
        for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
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

// Returns where the digit value with this thread's number starts.
fn ups_set_aside(window: UpsSpan, below: u32, is_in_target: bool) -> u32 {
    ups_window_digits_clear();
    storageBarrier();
    workgroupBarrier();
    for (var done = 0u; done < window.len; done += UPS_CHUNK) {
        let chunk = ups_part(window, done, UPS_CHUNK);
        let digits = ups_chunk_digits(is_in_target, chunk, below);
        var places: array<u32, UPS_CHUNK_ITEMS>;
        for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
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

// Takes and returns where this thread's digit value goes on.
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
    for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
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
        for (var done = 0u; done < window.len; done += UPS_CHUNK) {
            start = ups_bring_back(window, ups_part(window, done, UPS_CHUNK), below, start);
        }
        workgroupBarrier();
    }
}
