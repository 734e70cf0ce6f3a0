// The layout of the hash table that finds equal keys. insert.wgsl explains how it is filled.
//
// A slot holds a *token*: a row's number in the low bits, below a *tag* of some bits of its key's hash. The key itself
// stays in `ups_keys`, so it may have any width, and a single atomic publishes all that another thread needs. The tags
// settle most comparisons without a look at the keys. An empty slot is UPS_NONE, which is above every token.
//
// Parameters:
// - `seed`: two random words, which each plan draws anew, so that no keys can be chosen in advance to collide.
// - `row_mask`, `tag_mask`: the two parts of a token. No row's number has all the bits of `row_mask`.

#import core/u64
#import core/words

// The words of the table's header, which precedes its slots. The first is the number of slots in use.
const UPS_HEADER_SLOTS = 0u;
// The number of words that have a bit for each live row.
const UPS_HEADER_MARK_WORDS = 1u;
// Not zero if any two rows have the same key.
const UPS_HEADER_HAS_REPEATS = 2u;
// A counter for each of the two attempts to fill the table, which hands out the tiles.
const UPS_HEADER_TICKETS = 3u;
// The size of the header.
#needs UPS_HEADER_WORDS

// The first attempt gives up by raising its counter to this value, which is past every tile.
const UPS_GAVE_UP = 0x80000000u;

// Adds one word of a key to its hash. For a given `hash`, no two words give the same result.
fn ups_hash_word(hash: u32, word: u32) -> u32 {
    var mixed = (hash ^ word) * (ups_params.seed.y | 1u);
    mixed = (mixed ^ (mixed >> 16u)) * 0x21f0aaadu;
    mixed = (mixed ^ (mixed >> 15u)) * 0x735a2d97u;
    return mixed ^ (mixed >> 15u);
}

// Returns the slot at which the search for a key starts. The hash's high bits decide it.
fn ups_home_slot(hash: u32, slots: u32) -> u32 {
    return ups_mul_words(hash, slots).y;
}

fn ups_next_slot(slot: u32, slots: u32) -> u32 {
    return select(slot + 1u, 0u, slot + 1u == slots);
}

// Returns the index of a slot in the table's binding.
fn ups_slot_at(slot: u32) -> u32 {
    return ups_params.table_at + UPS_HEADER_WORDS + slot;
}

// Makes a token, whose tag comes from the hash's low bits.
fn ups_token(hash: u32, row: u32) -> u32 {
    return (reverseBits(hash) & ups_params.tag_mask) | row;
}

fn ups_have_same_tag(a: u32, b: u32) -> bool {
    return (a ^ b) <= ups_params.row_mask;
}
