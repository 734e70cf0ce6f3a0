// The keys of the elements. Equal neighbours make a run.

#needs UPS_KEY_WORDS
#import scan/differ as ups_keys: WORDS = UPS_KEY_WORDS, ARE_FLOATS = UPS_KEYS_ARE_FLOATS, word = ups_key_word

override UPS_KEYS_ARE_FLOATS: bool;

@group(0) @binding(4) var<storage, read> ups_keys: array<u32>;

fn ups_key_word(index: u32, word: u32) -> u32 {
    return ups_keys[ups_params.keys_at + index * UPS_KEY_WORDS + word];
}
