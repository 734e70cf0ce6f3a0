// Stream compaction: select, partition, unique and run-length encoding. Each element gets a flag, and an exclusive sum
// of the flags gives each kept element its position in the output. This file is a kind of tile (see scan/tile.wgsl):
// the scan's kernels run it, and so tell each tile how many elements are kept before it.
//
//   1. `ups_load_tile` loads the tile striped. A thread keeps the first word of each of its elements in registers, and
//      their flags as the bits of one word.
//   2. `ups_scan_tile` transposes only the flags through workgroup memory. Each thread then has the flags of one group
//      of UPS_ITEMS consecutive elements. It counts their bits, and the groups' counts are scanned.
//   3. `ups_store_tile` finds each element's position: the elements kept before the tile, plus those before its group,
//      plus the lower bits of its group's flags. It then writes what the operation asks for. Wide elements are copied
//      word by word instead of element by element, so that the accesses coalesce. Elements of 8 and 16 bits are
//      moved by packed.wgsl.
//
// Word 0 of an item counts kept elements. For run lengths there is also a word 1: the index after the last kept
// element.

#import core/words
#import scan/tile
#import workgroup/load as ups_in: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_load_near_end
#import workgroup/thread_scan as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine

#if scan_kernel == single_pass
#import scan/single_pass
#else
#import scan/two_pass
#endif
#if scan_output == packed
#import select/packed
#endif

// ---- Which elements are kept ----
//
// `may_be_last` is false if the element is known not to be the last live one.

#if scan_flags == array
fn ups_is_kept(index: u32, may_be_last: bool) -> bool {
    return ups_is_flagged(index);
}

#elif scan_flags == predicate
// Rust generates `ups_user_predicate(index, position)`, which reads an element and passes it to the caller's
// `predicate`. A compaction binds its whole input, so the two numbers are the same.
#needs ups_user_predicate

fn ups_is_kept(index: u32, may_be_last: bool) -> bool {
    return ups_user_predicate(index, index);
}

#elif scan_flags == run_ends
#import scan/compare as ups_elements: WORDS = UPS_INPUT_WORDS, ARE_FLOATS = UPS_RUNS_ARE_OF_FLOATS,
    word = ups_input_word

override UPS_RUNS_ARE_OF_FLOATS: bool;

// Keeps the last element of each run of equal ones.
fn ups_is_kept(index: u32, may_be_last: bool) -> bool {
    if !may_be_last {
        return ups_elements_differ(index, index + 1u);
    }
    let next = min(index + 1u, ups_count() - 1u);
    return (next == index) | ups_elements_differ(index, next);
}
#endif

// ---- What is written ----

#choice compaction_output: kept, partition, run_lengths, run_numbers

// Whether the elements themselves are written as words, and whether their indices are written.
override UPS_KEEPS_VALUES: bool;
override UPS_KEEPS_INDICES: bool;

@group(0) @binding(12) var<storage, read_write> ups_indices: array<u32>;

#if compaction_output == partition
// The number of kept elements in the whole input, which an earlier dispatch has counted. The others follow them.
@group(0) @binding(13) var<storage, read> ups_split: array<u32>;
#elif compaction_output == run_lengths
@group(0) @binding(13) var<storage, read_write> ups_lengths: array<u32>;
#endif

// Whether nothing is written for an element that is not kept.
#if compaction_output == kept || compaction_output == run_lengths
const UPS_WRITES_ONLY_KEPT = true;
#else
const UPS_WRITES_ONLY_KEPT = false;
#endif

// An element, with what the scan has found out about it.
struct UpsRanked {
    index: u32,
    is_kept: bool,
    // The item of all the elements before it.
    before: UpsItem,
}

// Returns where an element goes in the outputs, or UPS_NONE if it goes nowhere.
fn ups_position(element: UpsRanked) -> u32 {
    #if compaction_output == partition
    let otherwise = ups_split[ups_params.split_at] + element.index - element.before[0];
    #else
    let otherwise = UPS_NONE;
    #endif
    return select(otherwise, element.before[0], element.is_kept);
}

// Writes the results of one element, unless the outputs are too short for it. Its value is among them if `copies`.
fn ups_write_element(element: UpsRanked, first_word: u32, copies: bool) {
    #if compaction_output == run_numbers
    // Every element gets the number of runs that have ended before it.
    ups_set_output_word(element.index, 0u, element.before[0]);
    #else
    let position = ups_position(element);
    if position >= ups_params.capacity {
        return;
    }
    if UPS_KEEPS_VALUES && copies {
        ups_set_output_word(position, 0u, first_word);
        // A driver with faulty subgroups can flag an element past the end, so the index is clamped.
        let source = min(element.index, ups_params.count_limit - 1u);
        for (var word = 1u; word < UPS_INPUT_WORDS; word++) {
            ups_set_output_word(position, word, ups_input_word(source, word));
        }
    }
    if UPS_KEEPS_INDICES {
        ups_indices[ups_params.indices_at + position] = element.index;
    }
    #if compaction_output == run_lengths
    // A kept element is the last of its run, and word 1 of the item is the index at which that run starts.
    ups_lengths[ups_params.lengths_at + position] = element.index + 1u - element.before[1];
    #endif
    #endif
}

// ---- The tile ----

// A group's flags must fit one word, and a group must not straddle two of the striped tile's rows.
const_assert UPS_ITEMS <= 32u && UPS_THREADS % UPS_ITEMS == 0u;

// A tile is sparse if at most one element in this many is kept.
const UPS_SPARSE = 12u;

// Whether the elements are so wide that several threads share the copying of each.
const UPS_IS_WIDE = UPS_INPUT_WORDS > 2u;
// The number of loads that a thread has in flight when it copies wide elements.
const UPS_WIDE_LOADS = 8u;

// Only word 0 is used: the first word of an element. A wider element's other words are read when it is stored.
alias UpsHeld = UpsValue;

// Bit `i` is the flag of this thread's i-th striped element.
var<private> ups_own_flags: u32;
// The live elements of the group that this thread counts.
var<private> ups_own_group: UpsSpan;
var<private> ups_kept_in_tile: u32;

// Every thread's `ups_own_flags`, for the transposition.
var<workgroup> ups_thread_flags: array<u32, UPS_THREADS + UPS_THREADS / 32u>;
// For each group, the flags of its elements and the item of all the tile's elements before it.
var<workgroup> ups_group_flags: array<u32, UPS_THREADS>;
var<workgroup> ups_before_groups: array<UpsItem, UPS_THREADS>;

// Returns a thread's place in `ups_thread_flags`. A gap after every 32 words avoids bank conflicts.
fn ups_flags_slot(thread: u32) -> u32 {
    return thread + thread / 32u;
}

fn ups_first_word(index: u32) -> u32 {
    if UPS_KEEPS_VALUES {
        return ups_input_word(index, 0u);
    }
    return 0u;
}

fn ups_load_with_flag(index: u32, i: u32, may_be_last: bool) -> UpsHeld {
    ups_own_flags |= select(0u, 1u << i, ups_is_kept(index, may_be_last));
    var held: UpsHeld;
    held[0] = ups_first_word(index);
    return held;
}

fn ups_load_near_end(index: u32, i: u32) -> UpsHeld {
    return ups_load_with_flag(index, i, true);
}

// Returns the item of the consecutive elements that start at index `first` and have these flags.
fn ups_item_of_flags(flags: u32, first: u32) -> UpsItem {
    let words = vec2(countOneBits(flags), select(0u, first + firstLeadingBit(flags) + 1u, flags != 0u));
    var item: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        item[word] = words[word];
    }
    return item;
}

// Ranks the element at `index`, which is the `bit`-th of `group`.
fn ups_rank_in_group(group: u32, bit: u32, index: u32) -> UpsRanked {
    let flags = ups_group_flags[group];
    let in_group = ups_item_of_flags(flags & ups_low_bits(bit), index - bit);
    let before = ups_combine(ups_before_tile, ups_combine(ups_before_groups[group], in_group));
    return UpsRanked(index, (flags & (1u << bit)) != 0u, before);
}

// Ranks this thread's i-th striped element.
fn ups_rank_own(span: UpsSpan, i: u32) -> UpsRanked {
    let group = i * (UPS_THREADS / UPS_ITEMS) + ups_thread / UPS_ITEMS;
    return ups_rank_in_group(group, ups_thread % UPS_ITEMS, span.first + ups_striped(i));
}

// Step 1.
fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    ups_own_flags = 0u;
    ups_own_group = ups_part(span, ups_thread * UPS_ITEMS, UPS_ITEMS);
    if span.first + UPS_TILE < ups_count() {
        // Every tile but the last needs no clamping of its indices, which would be much of the work for an element.
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            (*held)[i] = ups_load_with_flag(span.first + ups_thread + i * UPS_THREADS, i, false);
        }
    } else if span.len > 0u {
        ups_in_load(held, span);
    }
    #if scan_output == packed
    if span.len > 0u {
        ups_load_packed(span);
    }
    #endif
}

// Step 2.
fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    ups_thread_flags[ups_flags_slot(ups_thread)] = ups_own_flags;
    workgroupBarrier();
    // A group's elements were loaded by UPS_ITEMS consecutive threads, each of which has its flag in the same bit.
    let first_slot = ups_flags_slot(ups_thread * UPS_ITEMS % UPS_THREADS);
    let item_bit = 1u << (ups_thread * UPS_ITEMS / UPS_THREADS);
    var flags = 0u;
    for (var bit = 0u; bit < UPS_ITEMS; bit++) { // unroll
        flags |= select(0u, 1u << bit, (ups_thread_flags[first_slot + bit] & item_bit) != 0u);
    }
    flags &= ups_low_bits(ups_own_group.len);

    let scanned = ups_threads_scan(ups_item_of_flags(flags, ups_own_group.first));
    ups_group_flags[ups_thread] = flags;
    ups_before_groups[ups_thread] = scanned.before;
    ups_kept_in_tile = scanned.total[0];
    workgroupBarrier();
    return scanned.total;
}

// Copies the tile's elements to their positions, with neighbouring threads taking neighbouring words.
fn ups_copy_by_words(span: UpsSpan) {
    let words = span.len * UPS_INPUT_WORDS;
    var loaded: array<u32, UPS_WIDE_LOADS>;
    var positions: array<u32, UPS_WIDE_LOADS>;
    for (var done = ups_thread; done < words; done += UPS_WIDE_LOADS * UPS_THREADS) {
        // Steps past the end load the last word again, and store nothing.
        for (var i = 0u; i < UPS_WIDE_LOADS; i++) { // unroll
            let at = min(done + i * UPS_THREADS, words - 1u);
            let place = at / UPS_INPUT_WORDS;
            positions[i] = ups_position(ups_rank_in_group(place / UPS_ITEMS, place % UPS_ITEMS, span.first + place));
            if positions[i] < ups_params.capacity {
                loaded[i] = ups_input_word(span.first, at);
            }
        }
        for (var i = 0u; i < UPS_WIDE_LOADS; i++) { // unroll
            let at = done + i * UPS_THREADS;
            if (at < words) & (positions[i] < ups_params.capacity) {
                ups_set_output_word(positions[i], at % UPS_INPUT_WORDS, loaded[i]);
            }
        }
    }
}

#if scan_output == packed
// Writes the tile's packed elements. It contains barriers.
fn ups_copy_packed(span: UpsSpan) {
    let flags = ups_group_flags[ups_thread];
    let before = ups_before_groups[ups_thread][0];
    ups_store_packed(flags, before, UpsSpan(ups_before_tile[0], ups_kept_in_tile));
    #if compaction_output == partition
    workgroupBarrier();
    let others = UpsSpan(ups_position(UpsRanked(span.first, false, ups_before_tile)), span.len - ups_kept_in_tile);
    ups_store_packed(~flags & ups_low_bits(ups_own_group.len), ups_own_group.first - span.first - before, others);
    #endif
}
#endif

// Step 3.
fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    ups_before_tile = before_tile;
    #if scan_output == packed
    ups_copy_packed(span);
    #endif
    if UPS_WRITES_ONLY_KEPT && ups_kept_in_tile <= UPS_TILE / UPS_SPARSE {
        // In a sparse tile, it is less work to load the few kept elements again than to visit every element.
        for (var left = ups_group_flags[ups_thread] & ups_low_bits(ups_own_group.len); left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            let index = ups_own_group.first + bit;
            ups_write_element(ups_rank_in_group(ups_thread, bit, index), ups_first_word(index), true);
        }
        return;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // No element past the span is flagged, so the test is needed only if unflagged elements are written too.
        if UPS_WRITES_ONLY_KEPT || ups_striped(i) < span.len {
            ups_write_element(ups_rank_own(span, i), (*held)[i][0], !UPS_IS_WIDE);
        }
    }
    if UPS_KEEPS_VALUES && UPS_IS_WIDE {
        ups_copy_by_words(span);
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
