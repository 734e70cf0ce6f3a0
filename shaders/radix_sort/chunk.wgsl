// Carries a few elements a thread between the target and the spare arrays, which are the kernel's sources.
// It binds them as writable.

#needs ups_stage_words, UPS_CHUNK_BITS
#import radix_sort/values
#import device/stall/*
#import workgroup/tile
#import workgroup/rank as ups_chunk: BITS = UPS_CHUNK_BITS, ITEMS = UPS_CHUNK_ITEMS, counters = ups_stage_words,
    ROOM = UPS_TILE*UPS_KEY_WORDS, IS_STRESSED = UPS_IS_STRESSED, note_mending = ups_note_fallback

// More would take registers from the usual way, which then takes a quarter longer on an H100.
const UPS_CHUNK_ITEMS = 4u;
const UPS_CHUNK = UPS_THREADS * UPS_CHUNK_ITEMS;
const_assert UPS_THREADS >= ups_chunk_VALUES;

fn ups_get_word(of_target: bool, of_values: bool, at: u32) -> u32 {
    if of_target && of_values {
        return ups_target_values[ups_params.target_values_at + at];
    } else if of_target {
        return ups_target_keys[ups_params.target_keys_at + at];
    } else if of_values {
        return ups_source_values[at];
    }
    return ups_source_keys[at];
}

fn ups_put_word(of_target: bool, of_values: bool, at: u32, word: u32) {
    if of_target {
        ups_set_target_word(of_values, at, word);
    } else if of_values {
        ups_source_values[at] = word;
    } else {
        ups_source_keys[at] = word;
    }
}

// Places past the chunk read its last element.
fn ups_chunk_words(of_target: bool, of_values: bool, chunk: UpsSpan, word: u32) -> array<u32, UPS_CHUNK_ITEMS> {
    var words: array<u32, UPS_CHUNK_ITEMS>;
    for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
        let index = chunk.first + min(ups_chunk_place(i), chunk.len - 1u);
        words[i] = ups_get_word(of_target, of_values, index * ups_stride(of_values) + word);
    }
    return words;
}

fn ups_chunk_keys(of_target: bool, chunk: UpsSpan) -> array<UpsKey, UPS_CHUNK_ITEMS> {
    var keys: array<UpsKey, UPS_CHUNK_ITEMS>;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        let words = ups_chunk_words(of_target, false, chunk, word);
        for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
            keys[i][word] = words[i];
        }
    }
    return keys;
}

// Copies a chunk of one array between the spare and the target.
fn ups_carry_array(to_target: bool, of_values: bool, chunk: UpsSpan, destinations: array<u32, UPS_CHUNK_ITEMS>) {
    for (var word = 0u; word < ups_stride(of_values); word++) {
        let words = ups_chunk_words(!to_target, of_values, chunk, word);
        // Keeps the compiler from drawing each load down to its store.
        workgroupBarrier();
        for (var i = 0u; i < UPS_CHUNK_ITEMS; i++) { // unroll
            if ups_chunk_place(i) < chunk.len {
                ups_put_word(to_target, of_values, destinations[i] * ups_stride(of_values) + word, words[i]);
            }
        }
    }
}

fn ups_carry(to_target: bool, chunk: UpsSpan, destinations: array<u32, UPS_CHUNK_ITEMS>) {
    ups_carry_array(to_target, false, chunk, destinations);
    if UPS_PAYLOAD_WORDS > 0u {
        ups_carry_array(to_target, true, chunk, destinations);
    }
}
