// What a sort's elements consist of, and how their keys compare. Every kernel of the sort imports this file.
//
// A key is one word or two. The import below provides the `ups_key_…` functions, which give it four forms:
//
//   as stored   The caller's bits. These are what a sort moves.
//   canonical   The same, except that in numeric order -0 becomes +0 and every NaN becomes one NaN, so that keys
//               which tie have equal bits.
//   ordered     The unsigned integer that orders as the canonical key does.
//   sortable    The ordered form, cut down to the bits that the caller sorts by.

#needs UPS_KEY_WORDS
#import core/count
#import core/key/* as ups_key: Key = UpsKey, FLOAT = UPS_HAS_FLOAT_KEYS, NUMERIC = UPS_HAS_NUMERIC_KEYS, order = ups_params

// The low word comes first.
alias UpsKey = array<u32, UPS_KEY_WORDS>;
const UPS_KEY_BITS = 32u * UPS_KEY_WORDS;

// The distance in words from one key to the next. It exceeds the key's size when keys and values are interleaved.
override UPS_KEY_STRIDE: u32 = 1u;
// The size in words of a value in the separate array of values, or zero if there is no such array.
override UPS_PAYLOAD_WORDS: u32 = 0u;
override UPS_HAS_FLOAT_KEYS: bool = false;
// Whether float keys compare as numbers, rather than in the total order of their bits.
override UPS_HAS_NUMERIC_KEYS: bool = false;
// Whether the kernel reads its elements from the target arrays instead of the source arrays.
override UPS_IS_IN_PLACE: bool = false;

// Many functions of the sort serve both arrays. Their argument `of_values` picks the values, or else the keys.
fn ups_stride(of_values: bool) -> u32 {
    return select(UPS_KEY_STRIDE, UPS_PAYLOAD_WORDS, of_values);
}

fn ups_high_word(key: UpsKey) -> u32 {
    return key[UPS_KEY_WORDS - 1u];
}

// Returns how many leading bits two sortable keys have in common.
fn ups_shared_bits(a: UpsKey, b: UpsKey) -> u32 {
    var differences: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        differences[word] = a[word] ^ b[word];
    }
    return ups_key_leading_zeros(differences);
}
