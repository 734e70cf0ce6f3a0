// What a sort's elements are made of, and how their keys order. `keys.wgsl` and `values.wgsl` reach them in memory.

#needs UPS_KEY_WORDS
#import core/count
#import core/key/* as ups_key: Key = UpsKey, FLOAT = UPS_HAS_FLOAT_KEYS, NUMERIC = UPS_HAS_NUMERIC_KEYS, order = ups_params

alias UpsKey = array<u32, UPS_KEY_WORDS>;
const UPS_KEY_BITS = 32u * UPS_KEY_WORDS;

// Words from one key to the next, which is more than the key's own in interleaved records.
override UPS_KEY_STRIDE: u32 = 1u;
// The words of a value.
override UPS_PAYLOAD_WORDS: u32 = 0u;
override UPS_HAS_FLOAT_KEYS: bool = false;
// Whether those floats compare as numbers.
override UPS_HAS_NUMERIC_KEYS: bool = false;
// Whether a kernel finds its elements in the target arrays.
override UPS_IS_IN_PLACE: bool = false;

fn ups_stride(of_values: bool) -> u32 {
    return select(UPS_KEY_STRIDE, UPS_PAYLOAD_WORDS, of_values);
}

fn ups_high_word(key: UpsKey) -> u32 {
    return key[UPS_KEY_WORDS - 1u];
}

// How many of their highest bits two sortable keys have in common.
fn ups_shared_bits(a: UpsKey, b: UpsKey) -> u32 {
    var differences: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        differences[word] = a[word] ^ b[word];
    }
    return ups_key_leading_zeros(differences);
}
