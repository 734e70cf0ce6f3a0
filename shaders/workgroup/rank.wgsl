// Radix ranking, like CUB's BlockRadixRank: finds the *slot* of each of a tile's digits, which is the position that it
// would have after a stable sort of the tile.
//
// The threads form *groups*: subgroups, or 16 threads each where subgroups are not used. A group holds a consecutive
// part of the tile, striped over its threads, which is CUB's warp-striped arrangement; `$place` gives the positions.
// Each group has a row of counters in workgroup memory, with one counter for each digit value:
//
//   | counters of group 0 | counters of group 1 | ...
//
// All threads take these steps together, and the caller puts a barrier after each of the first three:
//
// 1. `$clear` zeroes the counters.
// 2. `$in_groups` ranks each digit among the equal digits of its group, and leaves the group's counts in its row.
// 3. `$count` adds up the rows, which gives the tile's histogram. `$start` scans the histogram, and replaces each count
//    with the slot at which that group's digits of that value start.
// 4. `$slots` adds that start to each digit's rank. The counters' memory is then free for another use.

// How step 2 ranks the digits within a group.
// - `masks`: needs no subgroups. Threads with equal digits find each other through a bit mask in the counter.
// - `ballots`: lanes with equal digits find each other by one ballot for each bit of the digit.
// - `checked_atomics`: one `atomicAdd` for each digit, which is far cheaper than the ballots. That is stable only if
//   the hardware serves the lanes in order. Some does, but no specification says so, and therefore step 4 checks every
//   tile and repairs it if need be.
#choice rank_method: masks, ballots, checked_atomics

#needs $BITS      // The number of bits in a digit.
#needs $ITEMS     // The number of digits in each thread.
#needs $counters  // The name of a workgroup array of at least `$COUNTER_WORDS` atomics. With `checked_atomics` it must
                  // also have a word for each digit of the tile.
#needs $ROOM      // The words that the caller has in that array anyway. Counters that would take more are packed.
#import workgroup/thread
#import workgroup/sums as $sums: WORDS = 1u, THREADS = $SUMMING_THREADS

// The number of digit values.
const $VALUES = 1u << $BITS;
// In step 3 each thread *owns* this many consecutive values.
const $OWNED = ($VALUES + UPS_THREADS - 1u) / UPS_THREADS;
// The threads that scan the histogram. At least 128 take part, so that they fill whole subgroups of any size.
const $SUMMING_THREADS = min(UPS_THREADS, max($VALUES, 128u));

// ---- Groups and their counters ----

#if rank_method == masks
// In step 2, the high half of a counter is the count. The low half has a bit for each of the group's 16 threads, which
// is set while that thread's current digit has this value.
const $COUNTER_WORDS = UPS_THREADS / 16u * $VALUES;

fn $group_size() -> u32 {
    return 16u;
}

fn $group_index() -> u32 {
    return ups_thread / 16u;
}

// This thread's index within its group.
fn $group_member() -> u32 {
    return ups_thread % 16u;
}

// The number of rows of counters in use.
fn $rows() -> u32 {
    return UPS_THREADS / 16u;
}

// Counts one digit from every thread. Returns how many earlier digits of this group have the same value.
fn $stable_rank(value: u32) -> u32 {
    let counter = &$counters[$group_index() * $VALUES + value];
    let own_bit = 1u << $group_member();
    atomicAdd(counter, 0x10000u | own_bit);
    workgroupBarrier();
    let seen = atomicLoad(counter);
    workgroupBarrier();
    // Only this thread touches its bit, so the other threads can go on to their next digits without a third barrier.
    atomicSub(counter, own_bit);
    // The count includes this thread and the later ones that have the same value, whose bits are subtracted.
    return (seen >> 16u) - countOneBits(seen & (0x10000u - own_bit));
}

// The number of digits that a counter has counted.
fn $counter_total(counter: u32) -> u32 {
    return counter >> 16u;
}

// The word that replaces a counter in step 3, if the counter's digits start at the slot `start`.
fn $counter_as_start(counter: u32, start: u32) -> u32 {
    return start;
}

// After step 3: the slot at which this group's digits of `value` start.
fn $group_start(value: u32) -> u32 {
    return atomicLoad(&$counters[$group_index() * $VALUES + value]);
}
#else
// A group is a subgroup. If a row for every subgroup would not fit `$ROOM`, two subgroups share each row: the even one
// has the low half of every word, and the odd one the high half.
const $MOST_GROUPS = UPS_THREADS / UPS_MIN_LANES;
const $GROUPS_PER_ROW = 1u + u32($MOST_GROUPS * $VALUES > $ROOM);
const $COUNTER_WORDS = ($MOST_GROUPS + $GROUPS_PER_ROW - 1u) / $GROUPS_PER_ROW * $VALUES;

fn $group_size() -> u32 {
    return ups_lanes;
}

fn $group_index() -> u32 {
    return ups_subgroup;
}

// This thread's index within its group.
fn $group_member() -> u32 {
    return ups_lane;
}

// The number of rows of counters in use.
fn $rows() -> u32 {
    return (UPS_THREADS / ups_lanes + $GROUPS_PER_ROW - 1u) / $GROUPS_PER_ROW;
}

// The index of this subgroup's counter for `value`.
fn $own_counter(value: u32) -> u32 {
    return ups_subgroup / $GROUPS_PER_ROW * $VALUES + value;
}

// The bit at which this subgroup's part of a counter starts.
fn $own_shift() -> u32 {
    return ups_subgroup % $GROUPS_PER_ROW * 16u;
}

// Extracts this subgroup's part of a counter.
fn $own_part(counter: u32) -> u32 {
    return select(counter, (counter >> $own_shift()) & 0xffffu, $GROUPS_PER_ROW == 2u);
}

// The number of digits that a counter has counted, in both halves.
fn $counter_total(counter: u32) -> u32 {
    return select(counter, (counter & 0xffffu) + (counter >> 16u), $GROUPS_PER_ROW == 2u);
}

// The word that replaces a counter in step 3, if the counter's digits start at the slot `start`. In a shared row, the
// odd subgroup's digits start after those of the even one.
fn $counter_as_start(counter: u32, start: u32) -> u32 {
    return select(start, start * 0x10001u + (counter << 16u), $GROUPS_PER_ROW == 2u);
}

// After step 3: the slot at which this group's digits of `value` start.
fn $group_start(value: u32) -> u32 {
    return $own_part(atomicLoad(&$counters[$own_counter(value)]));
}
#endif

#if rank_method == ballots
const $BALLOT_WORDS = (UPS_MAX_LANES + 31u) / 32u;

// One word of the ballot in which exactly the first `lanes` lanes are set.
fn $first_lanes(lanes: u32, word: u32) -> u32 {
    return ups_low_bits(max(lanes, 32u * word) - 32u * word);
}

// Counts one digit from every thread. Returns how many earlier digits of this group have the same value.
fn $stable_rank(value: u32) -> u32 {
    // Find the *peers*, the lanes whose digit equals this lane's, as CUDA's `__match_any_sync` does. The search starts
    // from the lanes that exist, because some devices also set the ballot bits of lanes that do not.
    var peers = vec4(0u);
    for (var word = 0u; word < $BALLOT_WORDS; word++) { // unroll
        peers[word] = $first_lanes(ups_lanes, word);
    }
    for (var bit = 0u; bit < $BITS; bit++) { // unroll
        let is_set = (value & (1u << bit)) != 0u;
        let votes = ups_ballot(is_set);
        peers &= select(~votes, votes, is_set);
    }
    // Count the peers before this lane, and find the last peer.
    var earlier = 0u;
    var last = 0u;
    for (var word = 0u; word < $BALLOT_WORDS; word++) { // unroll
        earlier += countOneBits(peers[word] & $first_lanes(ups_lane, word));
        if word == 0u || peers[word] != 0u {
            last = 32u * word + firstLeadingBit(peers[word]);
        }
    }
    // The last peer adds all of them to the counter, and shuffles the counter's old value to the others.
    var counter = 0u;
    if ups_lane == last {
        counter = atomicAdd(&$counters[$own_counter(value)], (earlier + 1u) << $own_shift());
    }
    return $own_part(ups_subgroup_shuffle(counter, last)) + earlier;
}
#endif

// ---- Ranking all of a thread's digits, and keeping equal digits in order ----

#if rank_method != checked_atomics
fn $rank_each(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    var ranks: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        ranks[i] = $stable_rank(digits[i]);
    }
    return ranks;
}

// These ranks are stable from the start, so there is nothing to do.
fn $make_stable(slots: ptr<function, array<u32, $ITEMS>>, digits: array<u32, $ITEMS>) {}
#else
#needs $IS_STRESSED  // A `bool`, true in tests: ranks the digits in the wrong order, so that the repair has to run.
#needs $note_repair  // fn(): called when a tile is repaired, so that tests can count that.
#needs $SPOTS_EQUAL  // A `bool`: whether to test if all of a subgroup's digits are equal, and then count them at once.
#import workgroup/vote as $is_unstable: word = $is_unstable

const $TILE = UPS_THREADS * $ITEMS;
// Each thread checks this many consecutive slots. An odd number keeps the threads in different memory banks.
const $CHECKED_EACH = $ITEMS | 1u;

// Whether any thread has found equal digits out of order.
var<workgroup> $is_unstable: atomic<u32>;

// Counts a digit, and returns a rank that no equal digit of this group has. The ranks follow whatever order the
// hardware serves the lanes in.
fn $unordered_rank(value: u32) -> u32 {
    return $own_part(atomicAdd(&$counters[$own_counter(value)], 1u << $own_shift()));
}

// Returns whether all the digits of this subgroup are equal. Their atomics would then queue up at one counter.
fn $are_all_equal(digits: array<u32, $ITEMS>) -> bool {
    let first = ups_subgroup_shuffle(digits[0], 0u);
    var differences = 0u;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        differences |= digits[i] ^ first;
    }
    return UPS_MAX_LANES <= 32u && (ups_ballot(differences != 0u).x & ups_low_bits(ups_lanes)) == 0u;
}

fn $rank_each(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    atomicStore(&$is_unstable, 0u);
    var ranks: array<u32, $ITEMS>;
    if $SPOTS_EQUAL && $are_all_equal(digits) {
        if ups_lane == 0u {
            atomicAdd(&$counters[$own_counter(digits[0])], ($ITEMS * ups_lanes) << $own_shift());
        }
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            ranks[i] = i * ups_lanes + ups_lane;
        }
        return ranks;
    }
    for (var turn = 0u; turn < $ITEMS; turn++) { // unroll
        let i = select(turn, $ITEMS - 1u - turn, $IS_STRESSED);
        ranks[i] = $unordered_rank(digits[i]);
    }
    return ranks;
}

// Returns the stable slot of the digit that is now at `slot`, by counting the tags that are on the wrong side of its
// own (see `$make_stable`). A digit can be out of order only with digits of its own subgroup, which bounds the search.
fn $repaired_slot(slot: u32) -> u32 {
    let own = atomicLoad(&$counters[slot]);
    let reach = $ITEMS * ups_lanes;
    var repaired = slot;
    for (var other = slot - min(slot, reach); other < min(slot + reach, $TILE); other++) {
        let tag = atomicLoad(&$counters[other]);
        repaired += u32(other > slot && tag < own) - u32(other < slot && tag > own);
    }
    return min(repaired, $TILE - 1u);
}

// Checks that equal digits have kept their order, and corrects `slots` if they have not. This borrows the counters'
// memory, which must be free on entry and is free again on return.
fn $make_stable(slots: ptr<function, array<u32, $ITEMS>>, digits: array<u32, $ITEMS>) {
    // Each digit writes a *tag* to its slot: its value, and below that its original position. The order is stable
    // exactly if the tags rise from each slot to the next.
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        atomicStore(&$counters[(*slots)[i]], digits[i] * 0x10000u + $place(i));
    }
    workgroupBarrier();
    var is_unstable = false;
    let first = min(ups_thread * $CHECKED_EACH, $TILE - 1u - $CHECKED_EACH);
    var tag = atomicLoad(&$counters[first]);
    for (var i = 0u; i < $CHECKED_EACH; i++) { // unroll
        let next = atomicLoad(&$counters[first + i + 1u]);
        is_unstable |= tag > next;
        tag = next;
    }
    if is_unstable {
        atomicStore(&$is_unstable, 1u);
    }
    if $is_unstable_outcome() != 0u {
        $note_repair();
        // This loop stays rolled, so that the kernel has only one copy of the search. The slots stay in registers only
        // if their indices are constants, so each turn repairs the first slot and then rotates the array.
        for (var turn = 0u; turn < $ITEMS; turn++) {
            let repaired = $repaired_slot((*slots)[0]);
            for (var i = 0u; i < $ITEMS; i++) { // unroll
                (*slots)[i] = select((*slots)[(i + 1u) % $ITEMS], repaired, i == $ITEMS - 1u);
            }
        }
        workgroupBarrier();
    }
}
#endif

// ---- The steps ----

// The position in the tile of this thread's i-th digit. The caller must load its digits in this arrangement.
fn $place(i: u32) -> u32 {
    return ($group_index() * $ITEMS + i) * $group_size() + $group_member();
}

// The i-th digit value that this thread owns. A result of `$VALUES` or more means that it owns none.
fn $owned_value(i: u32) -> u32 {
    return ups_thread * $OWNED + i;
}

const $CLEARED_EACH = ($COUNTER_WORDS + UPS_THREADS - 1u) / UPS_THREADS;

// Step 1: zeroes the counters.
fn $clear() {
    for (var i = 0u; i < $CLEARED_EACH; i++) { // unroll
        if ups_striped(i) < $rows() * $VALUES {
            atomicStore(&$counters[ups_striped(i)], 0u);
        }
    }
}

// Step 2: returns each digit's rank among the equal digits of its group.
fn $in_groups(digits: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    return $rank_each(digits);
}

// Step 3, first half: returns how many digits of the tile have each of the values that this thread owns.
fn $count() -> array<u32, $OWNED> {
    var counts: array<u32, $OWNED>;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        if $owned_value(i) < $VALUES {
            for (var row = 0u; row < $rows(); row++) {
                counts[i] += $counter_total(atomicLoad(&$counters[row * $VALUES + $owned_value(i)]));
            }
        }
    }
    return counts;
}

// Step 3, second half: takes the result of `$count`, and replaces each counter with the slot at which its digits start.
// Returns the first slot of each value that this thread owns. It contains barriers.
fn $start(counts: array<u32, $OWNED>) -> array<u32, $OWNED> {
    var own = 0u;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        own += counts[i];
    }
    var start = $sums_word_before(own);
    var starts: array<u32, $OWNED>;
    for (var i = 0u; i < $OWNED; i++) { // unroll
        starts[i] = start;
        if $owned_value(i) < $VALUES {
            for (var row = 0u; row < $rows(); row++) {
                let counter = atomicLoad(&$counters[row * $VALUES + $owned_value(i)]);
                atomicStore(&$counters[row * $VALUES + $owned_value(i)], $counter_as_start(counter, start));
                start += $counter_total(counter);
            }
        }
    }
    return starts;
}

// Step 4: returns each digit's slot, given its rank from step 2. It ends with a barrier of its own.
fn $slots(digits: array<u32, $ITEMS>, ranks: array<u32, $ITEMS>) -> array<u32, $ITEMS> {
    var slots: array<u32, $ITEMS>;
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        // The `min` matters only if subgroups misbehave. It then keeps the caller's accesses in bounds.
        slots[i] = min(ranks[i] + $group_start(digits[i]), UPS_THREADS * $ITEMS - 1u);
    }
    workgroupBarrier();
    $make_stable(&slots, digits);
    return slots;
}
