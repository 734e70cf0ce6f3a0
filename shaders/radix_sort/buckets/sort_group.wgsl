// Sorts one bucket group in each workgroup, and writes it to the caller's output. A workgroup:
//
//   1. loads the group's keys, or leaves the group to `sort_long_group.wgsl` if it cannot take it;
//   2. counts them into short bins, with `bins.wgsl`;
//   3. orders the keys within each bin, and stores the elements.

// Step 3 goes by `ranks` for any elements. It goes by `swaps`, which is faster, for keys of one word that have no
// values and are sorted by all their bits, since equal keys of that kind need no order.
#choice order_in_bins: ranks, swaps

#import device/grid
#import radix_sort/buckets/bins
#import radix_sort/move
#import radix_sort/onesweep/state
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_BINS_STAGE_WORDS,UPS_ORDERING_WORDS)
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/broadcast as ups_shared_group: WORDS = 2u
#import workgroup/vote as ups_has_ties: word = ups_has_ties

var<workgroup> ups_has_ties: atomic<u32>;

// The elements of this workgroup's bucket group.
var<private> ups_group_span: UpsSpan;

// ---- The tile, as `move.wgsl` needs it described ----

fn ups_source_index(i: u32) -> u32 {
    return ups_group_span.first + min(ups_striped(i), ups_group_span.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_stored_slot(i: u32) -> u32 {
    return ups_striped(i);
}

fn ups_destination(i: u32) -> u32 {
    return ups_group_span.first + ups_striped(i);
}

// This means `ups_striped(i) < ups_group_span.len`, for which NVIDIA's compiler would hold a register for each item.
fn ups_has_destination(i: u32) -> bool {
    return i32(i * UPS_THREADS) < i32(ups_group_span.len) - i32(ups_thread);
}

#if order_in_bins == ranks
// ---- Ordering the bins by ranks ----
//
// The tags are laid out bin by bin. Each key then counts the lower tags in its bin, which gives its slot.

// The first few comparisons are unrolled, since few bins are longer.
const UPS_COMPARED_UNROLLED = 4u;
// The extra words are for a bin that overruns the tile, which happens only if the device's subgroups misbehave.
const UPS_ORDERING_WORDS = UPS_TILE * UPS_KEY_WORDS + UPS_LONG_BIN;

// Packs what a key needs into one register: its bin's start in the high half, then the bin's length and the key's
// arrival in a byte each.
fn ups_packed_bin(bin: u32, arrival: u32) -> u32 {
    let word = ups_stage_get(ups_bin_word_at(bin / 2u));
    let odd = ((word << 16u) & 0xff0000u) + (word & 0xffffff00u);
    let even = (word & 0xffff0000u) + ((word << 8u) & 0xff00u);
    // The clamp matters only if the device's subgroups misbehave.
    return min(select(even, odd, bin % 2u == 1u) + arrival, UPS_TILE << 16u);
}

fn ups_slot_in(bin: UpsSpan, tag: UpsKey) -> u32 {
    var slot = bin.first;
    for (var other = 0u; other < UPS_COMPARED_UNROLLED; other++) { // unroll always
        // Most keys are alone in their bin. They load nothing, because that would only add bank conflicts.
        var seen = tag;
        if bin.len > max(other, 1u) {
            seen = ups_tags_staged(bin.first + other);
        }
        slot += u32(ups_key_is_less(seen, tag));
    }
    for (var other = UPS_COMPARED_UNROLLED; other < bin.len; other++) {
        slot += u32(ups_key_is_less(ups_tags_staged(bin.first + other), tag));
    }
    return slot;
}

// Returns the slot in the sorted tile of each of this thread's keys.
fn ups_slots_in_bins(scaled: array<UpsKey, UPS_ITEMS>, arrivals: array<u32, UPS_ITEMS>) -> array<u32, UPS_ITEMS> {
    ups_start_bins(true);
    var bins: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll always
        bins[i] = ups_packed_bin(ups_bin_of_key(scaled[i]), arrivals[i]);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll always
        if ups_has_destination(i) {
            ups_tags_stage((bins[i] >> 16u) + bins[i] % UPS_LONG_BIN, ups_tagged(scaled[i], i));
        }
    }
    workgroupBarrier();
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll always
        // Padding stays where it is.
        slots[i] = ups_striped(i);
        if ups_has_destination(i) {
            slots[i] = ups_slot_in(UpsSpan(bins[i] >> 16u, (bins[i] >> 8u) % UPS_LONG_BIN), ups_tagged(scaled[i], i));
        }
    }
    return slots;
}

fn ups_order_and_store(keys: array<UpsKey, UPS_ITEMS>, longest_bin: u32) {
    ups_slots = ups_slots_in_bins(ups_scaled, ups_arrivals);
    // The values are requested first, so that they arrive while the keys move.
    var values: array<u32, UPS_ITEMS>;
    if UPS_PAYLOAD_WORDS > 0u {
        values = ups_load_words(true, 0u);
    }
    if ups_params.writes_keys != 0u {
        for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
            var words: array<u32, UPS_ITEMS>;
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                words[i] = keys[i][word];
            }
            ups_store_words(false, word, words);
        }
    }
    ups_move_payload(values);
}

#else
// ---- Ordering the bins by swaps ----
//
// The sortable keys are laid out bin by bin, and then go through an odd-even transposition sort. A key never has to
// leave its bin, so as many rounds as the longest bin has keys put the whole tile in order. The staging memory is:
//
//   | a margin of zeros | the sortable keys | words of all ones, for one run and a margin |

// Each thread takes a run of consecutive slots through UPS_MARGIN rounds in its registers. A key moves by at most one
// slot in a round, so the thread also reads that many slots on each side. The margin and the run are even, so that all
// threads form the same pairs.
const UPS_MARGIN = UPS_SHORT_BIN;
const UPS_RUN = UPS_ITEMS + UPS_ITEMS % 2u;
const_assert UPS_MARGIN % 2u == 0u;
const UPS_SEEN = UPS_RUN + 2u * UPS_MARGIN;
const UPS_SEEN_PAIRS = UPS_SEEN / 2u;
const UPS_ORDERING_WORDS = UPS_TILE + UPS_SEEN;

// Lays the sortable keys out bin by bin, between the margins. It ends with a barrier.
fn ups_stage_by_bins(keys: array<UpsKey, UPS_ITEMS>) {
    ups_start_bins(false);
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // The clamp matters only if the device's subgroups misbehave.
        slots[i] = min(ups_bin_start(ups_bin_of_key(ups_scaled[i])) + ups_arrivals[i], UPS_TILE - 1u);
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if ups_has_destination(i) {
            ups_stage_put(UPS_MARGIN + slots[i], ups_key_counted_bits(keys[i])[0]);
        }
    }
    if ups_thread < UPS_MARGIN {
        ups_stage_put(ups_thread, 0u);
    }
    if ups_thread < UPS_RUN + UPS_MARGIN {
        ups_stage_put(UPS_MARGIN + ups_group_span.len + ups_thread, ~0u);
    }
    workgroupBarrier();
}

// Runs UPS_MARGIN rounds of swaps. It ends with a barrier.
fn ups_swap_neighbours() {
    let first = ups_thread * UPS_RUN;
    var seen: array<u32, UPS_SEEN>;
    if first < ups_group_span.len {
        for (var i = 0u; i < UPS_SEEN; i++) { // unroll
            seen[i] = ups_stage_get(first + i);
        }
        for (var round = 0u; round < UPS_MARGIN; round++) { // unroll
            for (var pair = 0u; pair < UPS_SEEN_PAIRS; pair++) { // unroll
                let left = 2u * pair + round % 2u;
                let right = min(left + 1u, UPS_SEEN - 1u);
                let lower = min(seen[left], seen[right]);
                seen[right] = max(seen[left], seen[right]);
                seen[left] = lower;
            }
        }
    }
    workgroupBarrier();
    if first < ups_group_span.len {
        for (var i = 0u; i < UPS_RUN; i++) { // unroll
            ups_stage_put(first + UPS_MARGIN + i, seen[UPS_MARGIN + i]);
        }
    }
    workgroupBarrier();
}

fn ups_order_and_store(keys: array<UpsKey, UPS_ITEMS>, longest_bin: u32) {
    ups_stage_by_bins(keys);
    for (var rounds = 0u; rounds < longest_bin; rounds += UPS_MARGIN) {
        ups_swap_neighbours();
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let key = ups_key_restored(UpsKey(ups_stage_get(UPS_MARGIN + ups_striped(i))));
        if ups_has_destination(i) {
            ups_set_target_word(false, ups_destination(i), key[0]);
        }
    }
}
#endif

// ---- The kernel ----

// Returns whether any key of the group is a NaN or -0. For floats in numeric order this function is a barrier.
fn ups_group_has_ties(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    if !UPS_HAS_NUMERIC_KEYS {
        return false;
    }
    if ups_may_any_tie(keys) {
        atomicStore(&ups_has_ties, 1u);
    }
    return ups_has_ties_outcome() != 0u;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_group(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let index = ups_place_in_grid(group);
    // The passes are over, so the first workgroup clears their state for the plan's next run. That saves a dispatch.
    if index == 0u {
        for (var word = builtins.invocation; word < arrayLength(&ups_state); word += UPS_THREADS) {
            atomicStore(&ups_state[word], 0u);
        }
    }
    if index >= ups_bucket_groups() {
        return;
    }
    ups_enter(builtins);
    if ups_is_leader {
        let found = ups_bucket_group(index);
        ups_shared_group_put(0u, found.first);
        ups_shared_group_put(1u, found.len);
        atomicStore(&ups_has_ties, 0u);
    }
    ups_tile_keys_clear();
    let words = ups_shared_group_get();
    let span = UpsSpan(words[0], words[1]);
    if span.len == 0u {
        return;
    }
    ups_group_span = span;
    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, span);
    // The zeros share one bucket and so do the NaNs, so at most two groups have ties. Leaving those to the slow kernel
    // lets this one take every key as canonical, and run as fast as it does for integers.
    if span.len > UPS_TILE || ups_group_has_ties(keys) {
        if ups_is_leader {
            ups_list_long_group(index);
        }
        return;
    }
    ups_order_and_store(keys, ups_bin_keys(keys, span.len));
}
