// How a kernel reads its input. Each section builds on those before it:
//
//   1. `ups_input_word(index, word)` reads one word of a stored element.
//   2. The flags or keys beside the input, if there are any, are bound.
//   3. `ups_load_element(index)` turns an element into a value, for example through the caller's map.
//   4. `ups_load(index)` adds the head flag of a segmented scan, and returns the item that is scanned.
//
// For a plain scan, all of that comes down to one read of `ups_input`.
//
// An input that is larger than a binding takes several dispatches. So every `index` counts from the first element that
// this dispatch binds, and `ups_params.first + index` is the position in the whole input.

#import scan/operator

// Whether the input has a binding of its own, or is also the output.
#choice scan_input: separate, in_place
// Where an element's flag comes from. In a scan a flag starts a segment, and in a compaction it keeps the element.
// `predicate` and `run_ends` are for compactions alone, and are in select/compact.wgsl.
#choice scan_flags: none, array, keys, rows, blocks, predicate, run_ends
// What value an element stands for. `candidate` and `box` are in reduce/extremes.wgsl.
#choice scan_element: words, mapped, candidate, box

// ---- 1. Stored elements ----

// The number of words in an element, where a packed number counts as one.
#needs UPS_INPUT_WORDS
#import core/half

// For 16-bit floats, the number of bits in their fraction, which tells f16 from bf16. Zero for every other type.
override UPS_INPUT_FRACTION: u32;
// For the packed integers that a compaction takes, their bits and whether they have a sign. Other types have no bits.
override UPS_INPUT_INTEGER_BITS: u32 = 0u;
override UPS_INPUT_HAS_SIGN: bool = false;

#if scan_input == separate
@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

fn ups_stored_word(at: u32) -> u32 {
    return ups_input[ups_params.input_at + at];
}
#else
#import scan/store

fn ups_stored_word(at: u32) -> u32 {
    return ups_output_word(at);
}
#endif

// 16-bit floats are stored two to a word, and are returned as the bits of an f32. Packed integers are widened too.
fn ups_input_word(index: u32, word: u32) -> u32 {
    let at = index * UPS_INPUT_WORDS + word;
    if UPS_INPUT_INTEGER_BITS != 0u {
        let bits = max(UPS_INPUT_INTEGER_BITS, 8u);
        let at_top = ups_stored_word(at / (32u / bits)) << (32u - bits - at % (32u / bits) * bits);
        return select(at_top >> (32u - bits), bitcast<u32>(bitcast<i32>(at_top) >> (32u - bits)), UPS_INPUT_HAS_SIGN);
    }
    if UPS_INPUT_FRACTION == 0u {
        return ups_stored_word(at);
    }
    let half = at + ups_params.input_lead;
    return ups_widened((ups_stored_word(half / 2u) >> (half % 2u * 16u)) & 0xffffu, UPS_INPUT_FRACTION);
}

#if scan_element == mapped || scan_flags == predicate
#import core/parameters
#endif

// ---- 2. Flags and keys ----

#if scan_flags == array
// The number of bits in a flag: 1, 8 or 32. The first flag of a word is in its lowest bits.
#needs UPS_FLAG_BITS
#import core/words

const UPS_FLAGS_PER_WORD = 32u / UPS_FLAG_BITS;

@group(0) @binding(4) var<storage, read> ups_flags: array<u32>;

// Past the last flag the read stays inside the binding, and the answer may be anything.
fn ups_is_flagged(index: u32) -> bool {
    let word = ups_flags[min(ups_params.flags_at + index / UPS_FLAGS_PER_WORD, arrayLength(&ups_flags) - 1u)];
    return ((word >> (index % UPS_FLAGS_PER_WORD * UPS_FLAG_BITS)) & ups_low_bits(UPS_FLAG_BITS)) != 0u;
}

#elif scan_flags == keys
// The number of words in a key. The template defines `ups_keys_differ(a, b)`, which compares the keys at two indices.
#needs UPS_KEY_WORDS
#import scan/compare as ups_keys: WORDS = UPS_KEY_WORDS, ARE_FLOATS = UPS_KEYS_ARE_FLOATS, word = ups_key_word

override UPS_KEYS_ARE_FLOATS: bool;

@group(0) @binding(4) var<storage, read> ups_keys: array<u32>;

fn ups_key_word(index: u32, word: u32) -> u32 {
    return ups_keys[ups_params.keys_at + index * UPS_KEY_WORDS + word];
}
#endif

// A compaction scans only its flags, so it needs nothing below.
#if scan_tile != flags

// ---- 3. From an element to a value ----

#if scan_element == words
// The element is used as it is stored. The partial totals of an earlier dispatch are read this way too, and they
// are whole items.
fn ups_load_element(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_INPUT_WORDS; word++) { // unroll
        item[word] = ups_input_word(index, word);
    }
    return item;
}

#elif scan_element == mapped
// Rust generates `ups_user_map(index, position)`, which reads an element and passes it to the caller's `map`.
#needs ups_user_map

fn ups_load_element(index: u32) -> UpsItem {
    return ups_bare_item(ups_user_map(index, ups_params.first + index));
}

#else
#needs ups_load_element
#endif

// ---- 4. From a value to an item ----

#if scan_item != segmented || scan_flags == none
fn ups_load(index: u32) -> UpsItem {
    return ups_load_element(index);
}

#else
// The first element of each segment takes in the initial value here, so the scan itself need not know about it.
fn ups_load(index: u32) -> UpsItem {
    var value = ups_value(ups_load_element(index));
    // A reverse scan enters a segment at its last element, which is the one before the next segment's head.
    let head = select(0u, ~0u, ups_is_head(index + u32(UPS_REVERSE)));
    if UPS_MAY_HAVE_INITIAL {
        value = ups_select_value(value, ups_value_combine(ups_value(ups_initial()), value), head);
    }
    return ups_item(value, head);
}

// Returns whether a segment starts at `index`. A reverse scan also asks about the index after the last element. It
// starts there anyway, so either answer is right.
fn ups_is_head(index: u32) -> bool {
    #if scan_flags == array
    return ups_is_flagged(index);

    #elif scan_flags == keys
    // A segment starts where the key changes. So that this works across dispatches, the binding includes the key
    // before and the key after this dispatch's elements, where they exist.
    let own = min(index + ups_params.keys_lead, ups_params.last_key);
    return ups_keys_differ(own, max(own, 1u) - 1u);

    #elif scan_flags == rows
    // A segment starts at each multiple of the row length. Granlund and Montgomery's test finds those without a
    // division: multiply by `x`, rotate right by `y`, and compare with `z`.
    let product = (ups_params.first + index) * ups_params.divisor.x;
    return ((product >> ups_params.divisor.y) | (product << ((32u - ups_params.divisor.y) % 32u)))
        <= ups_params.divisor.z;

    #elif scan_flags == blocks
    // For narrow_columns.wgsl: every column starts a segment in the first row of each block of `period` elements.
    // A reverse scan has asked about the next element in memory, but the next of the same column is a whole row on.
    let ahead = select(0u, ups_params.inner - 1u, UPS_REVERSE);
    return (ups_params.first + index + ahead) % ups_params.period < ups_params.inner;
    #endif
}
#endif
#endif
