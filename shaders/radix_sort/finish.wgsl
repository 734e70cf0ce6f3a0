// Sorts a window of whole buckets in place. A workgroup scales the window's keys to fill their width,
// and counts them into bins by their top bits. Bins outnumber keys, so a key has few others to compare
// itself with. It does so by a tag: the rest of the scaled key and then its place, which breaks ties.
//
//   the stage   first  | the counts of the bins, two in a word                  |
//               then   | in each word, where its bins start, and their lengths  |
//               then   | the tags, bin by bin                                   |
//               then   | each word of the elements in order                     |

#needs UPS_BIN_BITS
#import radix_sort/crowded
#import radix_sort/grid
#import radix_sort/move
#import radix_sort/windows/*
#import workgroup/stage_atomic as ups_stage: WORDS = max(max(UPS_TILE*UPS_KEY_WORDS+UPS_BIN_LIMIT,UPS_PADDED_BIN_WORDS),ups_chunk_group_WORDS)
#import workgroup/stage_keys as ups_tags: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS,
    put = ups_stage_put, get = ups_stage_get
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/extent as ups_keys: Key = UpsKey, WORDS = UPS_KEY_WORDS, ITEMS = UPS_ITEMS, is_less = ups_key_is_less
#import workgroup/sums as ups_bin_sums: WORDS = 1u, THREADS = UPS_THREADS

const UPS_BIN_WORDS_EACH = ((1u << UPS_BIN_BITS) / 2u + UPS_THREADS - 1u) / UPS_THREADS;
const UPS_PADDED_BIN_WORDS = UPS_BIN_WORDS_EACH * UPS_THREADS / 32u * 33u;
// Every bin is shorter, and the stage has this much room past the tile for searches to overrun.
const UPS_BIN_LIMIT = 128u;
const UPS_COMPARED_UNROLLED = 4u;
const_assert 32u % UPS_BIN_WORDS_EACH == 0u;
const_assert UPS_TILE <= (1u << UPS_BIN_BITS);

var<workgroup> ups_shared_window: UpsSpan;
var<workgroup> ups_is_crowded: atomic<u32>;

var<private> ups_window: UpsSpan;

fn ups_origin(i: u32) -> u32 {
    return ups_window.first + min(ups_striped(i), ups_window.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_tile_place(i: u32) -> u32 {
    return ups_striped(i);
}

fn ups_destination(i: u32) -> u32 {
    return ups_window.first + ups_striped(i);
}

fn ups_has_destination(i: u32) -> bool {
    return ups_striped(i) < ups_window.len;
}

// The gaps spread the threads' consecutive words over the memory banks.
fn ups_bin_word_at(word: u32) -> u32 {
    return word + word / 32u;
}

fn ups_own_bin_word_at(i: u32) -> u32 {
    return ups_bin_word_at(ups_thread * UPS_BIN_WORDS_EACH) + i;
}

fn ups_bin_of(scaled: UpsKey) -> u32 {
    return ups_high_word(scaled) >> (32u - UPS_BIN_BITS);
}

// Keeps their order, and keeps them distinct.
fn ups_scale(keys: array<UpsKey, UPS_ITEMS>) -> array<UpsKey, UPS_ITEMS> {
    var scaled: array<UpsKey, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        scaled[i] = ups_key_sortable(keys[i]);
    }
    let extent = ups_keys_find(scaled);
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
fn ups_count_bins(scaled: array<UpsKey, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    var turns: array<u32, UPS_ITEMS>;
    var latest = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let bin = ups_bin_of(scaled[i]);
        let half = bin % 2u * 16u;
        if ups_has_destination(i) {
            turns[i] = (atomicAdd(&ups_stage_words[ups_bin_word_at(bin / 2u)], 1u << half) >> half) & 0xffffu;
        }
        latest = max(latest, turns[i]);
    }
    if latest + 1u >= UPS_BIN_LIMIT {
        atomicStore(&ups_is_crowded, 1u);
    }
    return turns;
}

// Leaves in each word its first bin's start in the high half, and the two lengths in the low bytes.
fn ups_start_bins() {
    var counts: array<u32, UPS_BIN_WORDS_EACH>;
    var both_halves = 0u;
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        counts[i] = ups_stage_get(ups_own_bin_word_at(i));
        both_halves += counts[i];
    }
    var start = ups_bin_sums_before(array((both_halves & 0xffffu) + (both_halves >> 16u)))[0];
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        let lengths = vec2(counts[i] & 0xffffu, counts[i] >> 16u);
        ups_stage_put(ups_own_bin_word_at(i), (start << 16u) + (lengths.y << 8u) + lengths.x);
        start += lengths.x + lengths.y;
    }
}

// A key's bin and its turn there, in one register: the bin's start, its length and the turn.
fn ups_seat(bin: u32, turn: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    let odd = ((word << 16u) & 0xff0000u) + (word & 0xffffff00u);
    let even = (word & 0xffff0000u) + ((word << 8u) & 0xff00u);
    // Only subgroups that misbehave can put a bin past the tile.
    return min(select(even, odd, bin % 2u == 1u) + turn, UPS_TILE << 16u);
}

fn ups_tag(scaled: UpsKey, i: u32) -> UpsKey {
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

fn ups_find_slots(scaled: array<UpsKey, UPS_ITEMS>, turns: array<u32, UPS_ITEMS>) {
    var seats: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        seats[i] = ups_seat(ups_bin_of(scaled[i]), turns[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_tags_stage((seats[i] >> 16u) + seats[i] % UPS_BIN_LIMIT, ups_tag(scaled[i], i));
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // Padding stays where it is.
        ups_slots[i] = ups_striped(i);
        if ups_has_destination(i) {
            ups_slots[i] = ups_slot_in(UpsSpan(seats[i] >> 16u, (seats[i] >> 8u) % UPS_BIN_LIMIT), ups_tag(scaled[i], i));
        }
    }
}

// Returns false, with nothing moved, if a bin is too long.
fn ups_sort_by_bins() -> bool {
    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, ups_window);
    for (var i = 0u; i < UPS_BIN_WORDS_EACH; i++) { // unroll
        ups_stage_put(ups_own_bin_word_at(i), 0u);
    }
    let scaled = ups_scale(keys);
    let turns = ups_count_bins(scaled);
    if workgroupUniformLoad(&ups_is_crowded) != 0u {
        return false;
    }
    ups_start_bins();
    workgroupBarrier();
    ups_find_slots(scaled, turns);

    // Asked for now, the values arrive while the keys move.
    var values: array<u32, UPS_ITEMS>;
    if UPS_PAYLOAD_WORDS > 0u {
        values = ups_load_words(true, 0u);
    }
    if ups_params.keeps_keys != 0u {
        for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
            var words: array<u32, UPS_ITEMS>;
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                words[i] = keys[i][word];
            }
            ups_store_words(false, word, words);
        }
    }
    ups_move_the_rest(values);
    return true;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_finish(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let index = ups_place_in_grid(group);
    if index >= ups_windows() {
        return;
    }
    ups_enter(builtins);
    if ups_is_leader {
        ups_shared_window = ups_window_at(index);
        atomicStore(&ups_is_crowded, 0u);
    }
    ups_keys_clear();
    let window = workgroupUniformLoad(&ups_shared_window);
    if window.len == 0u {
        return;
    }
    ups_window = window;
    var is_sorted = false;
    if window.len <= UPS_TILE {
        is_sorted = ups_sort_by_bins();
    }
    if !is_sorted {
        ups_sort_crowded(window);
    }
}
