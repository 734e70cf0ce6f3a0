// Counts a tile's canonical keys into bins that keep their order. It scales the keys to fill their width, and
// takes their top bits. Bins outnumber keys, so a file of `settle/` has little left to do.
//
//   the stage   first  | the counts of the bins, two in a word                  |
//               then   | in each word, where its bins start, and their lengths  |

#needs UPS_BIN_BITS, ups_stage_words, ups_stage_put, ups_stage_get, ups_has_destination
#import radix_sort/keys
#import workgroup/tile
#import workgroup/stage_keys as ups_tags: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/extent as ups_tile_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/sums as ups_bin_sums: WORDS = 1u, THREADS = UPS_THREADS
#import workgroup/vote/* as ups_longest_bin: word = ups_longest_bin

const UPS_BIN_WORDS_EACH = ((1u << UPS_BIN_BITS) / 2u + UPS_THREADS - 1u) / UPS_THREADS;
// Evenly spread keys seldom make a longer bin.
const UPS_SHORT_BIN = 6u;
// A bin this long is quicker to split than to settle.
const UPS_LONG_BIN_BITS = 5u;
const UPS_LONG_BIN = 1u << UPS_LONG_BIN_BITS;
// Each split uses up so many bits of a long bin's tags.
const UPS_MOST_SPLITS = UPS_KEY_BITS / UPS_LONG_BIN_BITS;
const UPS_BINS_STAGE_WORDS = max(UPS_TILE * UPS_KEY_WORDS + 1u, UPS_BIN_WORDS_EACH * UPS_THREADS / 32u * 33u);
const_assert 32u % UPS_BIN_WORDS_EACH == 0u;
const_assert UPS_TILE <= (1u << UPS_BIN_BITS);

// For each of this thread's keys: its bin, in the top bits, and its turn there.
var<private> ups_scaled: array<UpsKey, UPS_ITEMS>;
var<private> ups_turns: array<u32, UPS_ITEMS>;

// At least UPS_SHORT_BIN.
var<workgroup> ups_longest_bin: atomic<u32>;

// The gaps spread the threads' consecutive words over the memory banks.
fn ups_bin_word_at(word: u32) -> u32 {
    return word + word / 32u;
}

// The same, in a form for which NVIDIA's compiler holds one address rather than one for each word.
fn ups_own_bin_word_at(i: u32) -> u32 {
    let first = ups_thread * UPS_BIN_WORDS_EACH;
    return first / 32u * 33u + first % 32u + i;
}

fn ups_bin_of_key(scaled: UpsKey) -> u32 {
    return ups_high_word(scaled) >> (32u - UPS_BIN_BITS);
}

// What orders the thread's i-th key within its bin: the rest of its bits, and then its place. No two are equal.
fn ups_tagged(scaled: UpsKey, i: u32) -> UpsKey {
    var tag = ups_key_shifted_up(scaled, UPS_BIN_BITS);
    tag[0] += ups_striped(i);
    return tag;
}

// The caller puts a barrier between this and counting.
fn ups_clear_bins() {
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        ups_stage_put(ups_own_bin_word_at(i), 0u);
    }
    if ups_is_leader {
        atomicStore(&ups_longest_bin, UPS_SHORT_BIN);
    }
}

// Keeps their order, and keeps them distinct. It holds a barrier.
fn ups_scale(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var scaled: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_counted_bits(keys[i]);
    }
    let extent = ups_tile_keys_find(scaled);
    let width = ups_key_minus(extent.high, extent.low);
    // A shift leaves a byte free, and a factor then fills that to within 1%.
    let shift = max(ups_key_leading_zeros(width), 8u) - 8u;
    let factor = 0x10000u / ((ups_high_word(ups_key_shifted_up(width, shift)) >> 16u) + 1u);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_times(ups_key_shifted_up(ups_key_minus(scaled[i], extent.low), shift), factor);
    }
    return scaled;
}

// Returns each key's turn in its bin.
fn ups_count_in_bins(scaled: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    var turns: array<u32, UPS_ITEMS>;
    var latest = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let bin = ups_bin_of_key(scaled[i]);
        let half = bin % 2u * 16u;
        if ups_has_destination(i) {
            turns[i] = (atomicAdd(&ups_stage_words[ups_bin_word_at(bin / 2u)], 1u << half) >> half) & 0xffffu;
        }
        latest = max(latest, turns[i]);
    }
    if latest >= UPS_SHORT_BIN {
        atomicMax(&ups_longest_bin, latest + 1u);
    }
    return turns;
}

// Leaves in each word its first bin's start in the high half. The low half has the two lengths, or only
// the first if they may be too long for that. It ends with a barrier.
fn ups_start_bins(are_short: bool) {
    var counts: array<u32, UPS_BIN_WORDS_EACH>;
    var both_halves = 0u;
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        counts[i] = ups_stage_get(ups_own_bin_word_at(i));
        both_halves += counts[i];
    }
    var start = ups_bin_sums_word_before((both_halves & 0xffffu) + (both_halves >> 16u));
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        let lengths = vec2(counts[i] & 0xffffu, counts[i] >> 16u);
        ups_stage_put(ups_own_bin_word_at(i), (start << 16u) + select(0u, lengths.y << 8u, are_short) + lengths.x);
        start += lengths.x + lengths.y;
    }
    workgroupBarrier();
}

// After `ups_start_bins(false)`.
fn ups_bin_start(bin: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    return (word * select(1u, 0x10001u, bin % 2u == 1u)) >> 16u;
}

// Each bin becomes up to as many bins as it is long, by the highest bits in which its tags differ. To find
// those, it keeps any one of its tags in its first slot, and in the second how many bits all share with that.
fn ups_split_bins(scaled: ptr<function, array<UpsKey, UPS_ITEMS>>, len: u32) {
    ups_start_bins(false);
    // The start of each key's bin in the high half, and its length.
    var bounds: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            let bin = ups_bin_of_key((*scaled)[i]);
            let start = ups_bin_start(bin);
            let end = select(ups_bin_start((bin + 1u) % (1u << UPS_BIN_BITS)), len, bin + 1u == 1u << UPS_BIN_BITS);
            bounds[i] = (min(start, UPS_TILE - 1u) << 16u) + (end - start) % 0x10000u;
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if bounds[i] % 0x10000u > 1u {
            ups_tags_stage(bounds[i] >> 16u, ups_tagged((*scaled)[i], i));
            ups_stage_put((bounds[i] >> 16u) + 1u, UPS_KEY_BITS);
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if bounds[i] % 0x10000u > 1u {
            let shared_bits = ups_shared_bits(ups_tags_staged(bounds[i] >> 16u), ups_tagged((*scaled)[i], i));
            atomicMin(&ups_stage_words[(bounds[i] >> 16u) + 1u], shared_bits);
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            let differing = ups_key_shifted_up(ups_tagged((*scaled)[i], i), ups_stage_get((bounds[i] >> 16u) + 1u));
            // In two shifts, so that a key that is alone keeps no bits.
            let bin = (bounds[i] >> 16u) + ((ups_high_word(differing) >> 1u) >> (31u - firstLeadingBit(bounds[i] % 0x10000u)));
            (*scaled)[i][UPS_KEY_WORDS - 1u] = (bin << (32u - UPS_BIN_BITS)) | (ups_high_word((*scaled)[i]) & (~0u >> UPS_BIN_BITS));
        }
    }
    workgroupBarrier();
}

// Of the first `len` keys. No bin stays long. Returns `ups_longest_bin`, which is uniform. A barrier has
// followed `ups_tile_keys_clear`.
fn ups_bin_keys(keys: array<UpsKey, UPS_ITEMS>, len: u32) -> u32 {
    ups_clear_bins();
    var scaled = ups_scale(keys);
    var longest = 0u;
    for (var splits = 0u;; splits++) {
        ups_turns = ups_count_in_bins(scaled);
        longest = ups_longest_bin_outcome();
        if longest < UPS_LONG_BIN || splits == UPS_MOST_SPLITS {
            break;
        }
        ups_split_bins(&scaled, len);
        ups_clear_bins();
        workgroupBarrier();
    }
    ups_scaled = scaled;
    return longest;
}
