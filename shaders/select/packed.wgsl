// How a compaction moves elements of 8 or 16 bits, several of which share a word. Storing each by itself would take
// atomics on the output, so a tile's kept elements are packed in workgroup memory first:
//
//   1. Each thread loads the words that hold its group of UPS_ITEMS consecutive elements; see compact.wgsl.
//   2. It shifts the kept ones together, and ORs the resulting words into the stage, where they lie as in the output.
//   3. The workgroup stores the stage. Only its first and its last word can have bits that belong to another tile, or
//      that lie past the results, so only those two take atomic operations.

#needs UPS_PACKED_BITS  // The size of an element.
#import core/words
#import scan/load
#import scan/store
#import workgroup/tile

const UPS_PACKED_PER_WORD = 32u / UPS_PACKED_BITS;
// The number of words that hold a group. A group has at least four elements, so it starts at a whole word.
const UPS_GROUP_WORDS = UPS_ITEMS / UPS_PACKED_PER_WORD;
// The stage has a word to spare, because the tile's results may start in the middle of one.
const UPS_PACKED_STAGE_WORDS = UPS_TILE / UPS_PACKED_PER_WORD + 1u;

var<workgroup> ups_packed_stage: array<atomic<u32>, UPS_PACKED_STAGE_WORDS>;
// The words of this thread's group.
var<private> ups_group_words: array<u32, UPS_GROUP_WORDS>;

// Step 1, for a tile that is not empty.
fn ups_load_packed(span: UpsSpan) {
    let first = span.first / UPS_PACKED_PER_WORD + ups_thread * UPS_GROUP_WORDS;
    let last = (span.first + span.len - 1u) / UPS_PACKED_PER_WORD;
    for (var i = 0u; i < UPS_GROUP_WORDS; i++) { // unroll
        ups_group_words[i] = ups_stored_word(min(first + i, last));
    }
}

// ORs `word` into the word of the stage that has this bit. Faulty subgroups can give any bit, so the index is clamped.
fn ups_stage_packed_word(bit: u32, word: u32) {
    atomicOr(&ups_packed_stage[min(bit / 32u, UPS_PACKED_STAGE_WORDS - 1u)], word);
}

// Step 2: stages the group's elements that have `flags`, from this bit of the stage on.
fn ups_stage_packed(flags: u32, first_bit: u32) {
    var bit = first_bit;
    // The word that `bit` lies in, as far as this thread has filled it.
    var pending = 0u;
    for (var i = 0u; i < UPS_GROUP_WORDS; i++) { // unroll
        var kept = 0u;
        var kept_bits = 0u;
        for (var part = 0u; part < UPS_PACKED_PER_WORD; part++) { // unroll
            let is_kept = (flags & (1u << (i * UPS_PACKED_PER_WORD + part))) != 0u;
            let element = (ups_group_words[i] >> (part * UPS_PACKED_BITS)) & ups_low_bits(UPS_PACKED_BITS);
            kept |= select(0u, element, is_kept) << kept_bits;
            kept_bits += select(0u, UPS_PACKED_BITS, is_kept);
        }
        let shift = bit % 32u;
        pending |= kept << shift;
        if shift + kept_bits >= 32u {
            ups_stage_packed_word(bit, pending);
            // Two shifts are needed, because `shift` may be zero.
            pending = (kept >> 1u) >> (31u - shift);
        }
        bit += kept_bits;
    }
    if pending != 0u {
        ups_stage_packed_word(bit, pending);
    }
}

// Steps 2 and 3: writes the tile's elements that have `flags` to `positions`, as far as the output reaches. `before` is
// the number of such elements in the earlier groups. It contains barriers, and needs another between two calls.
fn ups_store_packed(flags: u32, before: u32, positions: UpsSpan) {
    let written = ups_part(UpsSpan(0u, ups_params.capacity), positions.first, min(positions.len, UPS_TILE));
    let first_bit = written.first % UPS_PACKED_PER_WORD * UPS_PACKED_BITS;
    let end_bit = select(0u, first_bit + written.len * UPS_PACKED_BITS, written.len > 0u);
    for (var word = ups_thread; 32u * word < end_bit; word += UPS_THREADS) {
        atomicStore(&ups_packed_stage[word], 0u);
    }
    workgroupBarrier();
    ups_stage_packed(flags, first_bit + before * UPS_PACKED_BITS);
    workgroupBarrier();
    for (var word = ups_thread; 32u * word < end_bit; word += UPS_THREADS) {
        let at = ups_params.output_at + written.first / UPS_PACKED_PER_WORD + word;
        let own = ups_low_bits(end_bit - 32u * word) & ~ups_low_bits(select(0u, first_bit, word == 0u));
        let bits = atomicLoad(&ups_packed_stage[word]) & own;
        if own == ~0u {
            atomicStore(&ups_output[at], bits);
        } else {
            atomicAnd(&ups_output[at], ~own);
            atomicOr(&ups_output[at], bits);
        }
    }
}
