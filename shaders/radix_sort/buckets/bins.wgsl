// The first half of the sort of a bucket group: a counting sort of a tile's keys into bins that keep their order.
//
// The keys are scaled so that the tile's range fills the width of a key, and a key's bin is the top bits of the result.
// There are at least as many bins as keys, so evenly spread keys mostly have a bin to themselves. Clustered keys make
// long bins, which are split until none is left. `sort_group.wgsl` then orders the few keys within each bin.
//
// Each word of the staging memory serves two bins. It holds first their counts, and then their start and lengths.

#needs UPS_BIN_BITS, ups_stage_words, ups_stage_put, ups_stage_get, ups_has_destination
#import radix_sort/arrays
#import workgroup/tile
#import workgroup/stage_keys as ups_tags: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/extent as ups_tile_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/sums as ups_bin_sums: WORDS = 1u, THREADS = UPS_THREADS
#import workgroup/vote as ups_longest_bin: word = ups_longest_bin

// Each thread clears and scans this many consecutive words of bins.
const UPS_BIN_WORDS_EACH = ((1u << UPS_BIN_BITS) / 2u + UPS_THREADS - 1u) / UPS_THREADS;
// Evenly spread keys seldom make a longer bin than this.
const UPS_SHORT_BIN = 6u;
// A bin of this length is faster to split than to order by comparisons.
const UPS_LONG_BIN_BITS = 5u;
const UPS_LONG_BIN = 1u << UPS_LONG_BIN_BITS;
// Each split uses up at least UPS_LONG_BIN_BITS bits of a long bin's tags, so this many splits always suffice.
const UPS_MOST_SPLITS = UPS_KEY_BITS / UPS_LONG_BIN_BITS;
const UPS_BINS_STAGE_WORDS = max(UPS_TILE * UPS_KEY_WORDS + 1u, UPS_BIN_WORDS_EACH * UPS_THREADS / 32u * 33u);
const_assert 32u % UPS_BIN_WORDS_EACH == 0u;
const_assert UPS_TILE <= (1u << UPS_BIN_BITS);

// The results for each of this thread's keys: its scaled form, whose top bits are its bin, and its arrival, which is
// its rank within the bin in the arbitrary order of the atomics.
var<private> ups_scaled: array<UpsKey, UPS_ITEMS>;
var<private> ups_arrivals: array<u32, UPS_ITEMS>;

// The length of the longest bin, but at least UPS_SHORT_BIN, so that few threads need to update it.
var<workgroup> ups_longest_bin: atomic<u32>;

// A gap after every 32 words spreads the threads' runs of consecutive words over the memory banks.
fn ups_bin_word_at(word: u32) -> u32 {
    return word + word / 32u;
}

// Equals `ups_bin_word_at` for this thread's i-th word. In this form NVIDIA's compiler keeps one address in a register
// rather than one for each word.
fn ups_own_bin_word_at(i: u32) -> u32 {
    let first = ups_thread * UPS_BIN_WORDS_EACH;
    return first / 32u * 33u + first % 32u + i;
}

fn ups_bin_of_key(scaled: UpsKey) -> u32 {
    return ups_high_word(scaled) >> (32u - UPS_BIN_BITS);
}

// Returns the *tag* that orders this thread's i-th key within its bin: the key's bits below the bin, followed by its
// place in the tile. No two tags are equal, and sorting by them is stable.
fn ups_tagged(scaled: UpsKey, i: u32) -> UpsKey {
    var tag = ups_key_shifted_up(scaled, UPS_BIN_BITS);
    tag[0] += ups_striped(i);
    return tag;
}

// A barrier must come between this function and the counting.
fn ups_clear_bins() {
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        ups_stage_put(ups_own_bin_word_at(i), 0u);
    }
    if ups_is_leader {
        atomicStore(&ups_longest_bin, UPS_SHORT_BIN);
    }
}

// Maps the tile's range of canonical keys onto the whole width of a key. Distinct keys stay distinct and in order.
// This function contains a barrier.
fn ups_scale(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var scaled: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_counted_bits(keys[i]);
    }
    let extent = ups_tile_keys_find(scaled);
    let width = ups_key_minus(extent.high, extent.low);
    // A shift alone could waste half of the bins. So the shift leaves the top byte free, and a factor then fills that
    // byte to within 1%.
    let shift = max(ups_key_leading_zeros(width), 8u) - 8u;
    let factor = 0x10000u / ((ups_high_word(ups_key_shifted_up(width, shift)) >> 16u) + 1u);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_times(ups_key_shifted_up(ups_key_minus(scaled[i], extent.low), shift), factor);
    }
    return scaled;
}

// Counts this thread's keys in their bins, and returns their arrivals.
fn ups_count_in_bins(scaled: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    var arrivals: array<u32, UPS_ITEMS>;
    var latest = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let bin = ups_bin_of_key(scaled[i]);
        let half = bin % 2u * 16u;
        if ups_has_destination(i) {
            arrivals[i] = (atomicAdd(&ups_stage_words[ups_bin_word_at(bin / 2u)], 1u << half) >> half) & 0xffffu;
        }
        latest = max(latest, arrivals[i]);
    }
    if latest >= UPS_SHORT_BIN {
        atomicMax(&ups_longest_bin, latest + 1u);
    }
    return arrivals;
}

// Scans the counts. Afterwards the high half of each word is the start of its first bin. The low half is that bin's
// length or, if the bins `are_short`, both bins' lengths with a byte each. It ends with a barrier.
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

// Returns where a bin starts, after `ups_start_bins(false)`. For the second bin of a word, the multiplication adds the
// first bin's length to its start.
fn ups_bin_start(bin: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    return (word * select(1u, 0x10001u, bin % 2u == 1u)) >> 16u;
}

// Splits every bin of n keys into up to n new bins, by the highest bits in which its tags differ. The new bins take the
// numbers of the old bin's slots, so they keep their order. It ends with a barrier.
fn ups_split_bins(scaled: ptr<function, array<UpsKey, UPS_ITEMS>>, len: u32) {
    ups_start_bins(false);
    // For each key, the start of its bin in the high half, and the bin's length in the low half.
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
    // Every key writes its tag to its bin's first slot. Whichever write wins becomes the bin's reference tag.
    // Its two words may come from different keys. That does no harm: the low word matters only if all high words agree.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if bounds[i] % 0x10000u > 1u {
            ups_tags_stage(bounds[i] >> 16u, ups_tagged((*scaled)[i], i));
            ups_stage_put((bounds[i] >> 16u) + 1u, UPS_KEY_BITS);
        }
    }
    workgroupBarrier();
    // The bin's second slot gets the number of leading bits that all its tags share with the reference.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if bounds[i] % 0x10000u > 1u {
            let shared_bits = ups_shared_bits(ups_tags_staged(bounds[i] >> 16u), ups_tagged((*scaled)[i], i));
            atomicMin(&ups_stage_words[(bounds[i] >> 16u) + 1u], shared_bits);
        }
    }
    workgroupBarrier();
    // The next log2(n) bits of a tag pick its new bin.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            let differing = ups_key_shifted_up(ups_tagged((*scaled)[i], i), ups_stage_get((bounds[i] >> 16u) + 1u));
            // A key that is alone takes no bits. That needs a shift by 32, which WGSL can do only in two steps.
            let part = (ups_high_word(differing) >> 1u) >> (31u - firstLeadingBit(bounds[i] % 0x10000u));
            let bin = (bounds[i] >> 16u) + part;
            let low_bits = ups_high_word((*scaled)[i]) & (~0u >> UPS_BIN_BITS);
            (*scaled)[i][UPS_KEY_WORDS - 1u] = (bin << (32u - UPS_BIN_BITS)) | low_bits;
        }
    }
    workgroupBarrier();
}

// Puts the first `len` keys into bins that are all shorter than UPS_LONG_BIN, and returns `ups_longest_bin` as a
// uniform value. The caller has called `ups_tile_keys_clear` and passed a barrier since.
fn ups_bin_keys(keys: array<UpsKey, UPS_ITEMS>, len: u32) -> u32 {
    ups_clear_bins();
    var scaled = ups_scale(keys);
    var longest = 0u;
    for (var splits = 0u;; splits++) {
        ups_arrivals = ups_count_in_bins(scaled);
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
