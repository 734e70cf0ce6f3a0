// Finds the slots of a tile's keys in their stable order. It scales the keys to fill their width, and
// counts them into bins by their top bits. Bins outnumber keys, so a key has few others to compare
// itself with. It does so by a tag: the rest of the scaled key and then its place, which breaks ties.
//
//   the stage   first  | the counts of the bins, two in a word                  |
//               then   | in each word, where its bins start, and their lengths  |
//               then   | the tags, bin by bin                                   |

#needs UPS_BIN_BITS, ups_stage_words, ups_stage_put, ups_stage_get, ups_has_destination
#import radix_sort/keys
#import workgroup/tile
#import workgroup/stage_keys as ups_tags: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/extent as ups_tile_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/sums as ups_bin_sums: WORDS = 1u, THREADS = UPS_THREADS

const UPS_BIN_WORDS_EACH = ((1u << UPS_BIN_BITS) / 2u + UPS_THREADS - 1u) / UPS_THREADS;
// A bin this long is quicker to split than to search, and one of the limit cannot be searched.
const UPS_LONG_BIN = 32u;
const UPS_BIN_LIMIT = 128u;
const UPS_MOST_SPLITS = 3u;
const UPS_COMPARED_UNROLLED = 4u;
// A search may overrun the tile.
const UPS_BINS_STAGE_WORDS = max(UPS_TILE * UPS_KEY_WORDS + UPS_BIN_LIMIT, UPS_BIN_WORDS_EACH * UPS_THREADS / 32u * 33u);
const_assert 32u % UPS_BIN_WORDS_EACH == 0u;
const_assert UPS_TILE <= (1u << UPS_BIN_BITS);

// Zero, unless a bin is long.
var<workgroup> ups_longest_bin: atomic<u32>;

// The gaps spread the threads' consecutive words over the memory banks.
fn ups_bin_word_at(word: u32) -> u32 {
    return word + word / 32u;
}

fn ups_own_bin_word_at(i: u32) -> u32 {
    return ups_bin_word_at(ups_thread * UPS_BIN_WORDS_EACH) + i;
}

fn ups_bin_of_key(scaled: UpsKey) -> u32 {
    return ups_high_word(scaled) >> (32u - UPS_BIN_BITS);
}

// The caller puts a barrier between this and counting.
fn ups_clear_bins() {
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        ups_stage_put(ups_own_bin_word_at(i), 0u);
    }
    if ups_is_leader {
        atomicStore(&ups_longest_bin, 0u);
    }
}

// Keeps their order, and keeps them distinct. It holds a barrier.
fn ups_scale(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var scaled: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_sortable(keys[i]);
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
    if latest + 1u >= UPS_LONG_BIN {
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

// A long bin mostly has one key many times. So each bin picks one of its keys, and becomes as many bins
// as it is long: the first for lower keys, the last for higher ones, and the rest for that key by its places.
fn ups_split_bins(scaled: ptr<function, array<UpsKey, UPS_ITEMS>>, len: u32) {
    ups_start_bins(false);
    var bounds: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let bin = ups_bin_of_key((*scaled)[i]);
        let word = ups_stage_get(ups_bin_word_at(bin / 2u));
        let next = ups_stage_get(ups_bin_word_at((bin / 2u + 1u) % (1u << (UPS_BIN_BITS - 1u))));
        let middle = (word >> 16u) + (word & 0xffffu);
        let end = select(next >> 16u, len, bin + 1u == 1u << UPS_BIN_BITS);
        let own = select(vec2(word >> 16u, middle), vec2(middle, end), bin % 2u == 1u);
        bounds[i] = (min(own.x, UPS_TILE - 1u) << 16u) + (own.y - own.x) % 0x10000u;
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_tags_stage(bounds[i] >> 16u, (*scaled)[i]);
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let picked = ups_tags_staged(bounds[i] >> 16u);
        let last = bounds[i] % 0x10000u - 1u;
        var bin = min(last, 1u + ups_striped(i) * (max(last, 1u) - 1u) / UPS_TILE);
        bin = select(bin, 0u, ups_key_is_less((*scaled)[i], picked));
        bin = select(bin, last, ups_key_is_less(picked, (*scaled)[i])) + (bounds[i] >> 16u);
        (*scaled)[i][UPS_KEY_WORDS - 1u] = (bin << (32u - UPS_BIN_BITS)) | (ups_high_word((*scaled)[i]) & (~0u >> UPS_BIN_BITS));
    }
    workgroupBarrier();
}

// A key's bin and its turn there, in one register: the bin's start, its length and the turn.
fn ups_seat_in_bin(bin: u32, turn: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    let odd = ((word << 16u) & 0xff0000u) + (word & 0xffffff00u);
    let even = (word & 0xffff0000u) + ((word << 8u) & 0xff00u);
    // Only subgroups that misbehave can put a bin past the tile.
    return min(select(even, odd, bin % 2u == 1u) + turn, UPS_TILE << 16u);
}

fn ups_tagged(scaled: UpsKey, i: u32) -> UpsKey {
    var tag = ups_key_shifted_up(scaled, UPS_BIN_BITS);
    tag[0] += ups_striped(i);
    return tag;
}

fn ups_slot_in(bin: UpsSpan, tag: UpsKey) -> u32 {
    var slot = bin.first;
    for (var other = 0u; other < UPS_COMPARED_UNROLLED; other++) { // unroll
        slot += u32(ups_key_is_less(ups_tags_staged(bin.first + other), tag) & (other < bin.len));
    }
    for (var other = UPS_COMPARED_UNROLLED; other < bin.len; other++) {
        slot += u32(ups_key_is_less(ups_tags_staged(bin.first + other), tag));
    }
    return slot;
}

fn ups_slots_in_bins(scaled: array<UpsKey, UPS_ITEMS>, turns: array<u32, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    ups_start_bins(true);
    var seats: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        seats[i] = ups_seat_in_bin(ups_bin_of_key(scaled[i]), turns[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_tags_stage((seats[i] >> 16u) + seats[i] % UPS_BIN_LIMIT, ups_tagged(scaled[i], i));
        }
    }
    workgroupBarrier();
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // Padding stays where it is.
        slots[i] = ups_striped(i);
        if ups_has_destination(i) {
            slots[i] = ups_slot_in(UpsSpan(seats[i] >> 16u, (seats[i] >> 8u) % UPS_BIN_LIMIT), ups_tagged(scaled[i], i));
        }
    }
    return slots;
}

// Of the first `len` keys. Returns false if a bin stays too long. A barrier has followed `ups_tile_keys_clear`.
fn ups_find_slots(keys: array<UpsKey, UPS_ITEMS>, len: u32, slots: ptr<private, array<u32, UPS_ITEMS>>) -> bool {
    ups_clear_bins();
    var scaled = ups_scale(keys);
    var turns: array<u32, UPS_ITEMS>;
    var longest = 0u;
    for (var splits = 0u;; splits++) {
        turns = ups_count_in_bins(scaled);
        longest = workgroupUniformLoad(&ups_longest_bin);
        if longest == 0u || splits == UPS_MOST_SPLITS {
            break;
        }
        ups_split_bins(&scaled, len);
        ups_clear_bins();
        workgroupBarrier();
    }
    // After an early return, FXC would not see the result as uniform.
    if longest < UPS_BIN_LIMIT {
        *slots = ups_slots_in_bins(scaled, turns);
    }
    return longest < UPS_BIN_LIMIT;
}
