// The tile of a compaction. A thread holds the first word of each of its striped elements, and only
// their flags pass through workgroup memory, as bits. There each thread gathers those of one group of
// UPS_ITEMS consecutive elements, a power of two, and the groups are scanned.
//
// The first word of an item counts the kept elements. A second, if any, is the index after the last.

#needs ups_is_kept, ups_keep, UPS_SKIPS_OTHERS
#import scan/tile
#import scan/input
#import scan/flag/*
#import scan/keep/*
#import workgroup/load as ups_in: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_hold
#import workgroup/thread_scan/* as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine

const_assert UPS_ITEMS <= 32u && UPS_THREADS % UPS_ITEMS == 0u;

// A tile is sparse if at most one element in this many is kept.
const UPS_SPARSE = 12u;

alias UpsHeld = UpsValue;

var<private> ups_own_flags: u32;
var<private> ups_own_group: UpsSpan;
var<private> ups_kept_in_tile: u32;

var<workgroup> ups_thread_flags: array<u32, UPS_THREADS + UPS_THREADS / 32u>;
var<workgroup> ups_group_flags: array<u32, UPS_THREADS>;
var<workgroup> ups_before_groups: array<UpsItem, UPS_THREADS>;

// A gap after every 32 words keeps the groups on different memory banks.
fn ups_flags_slot(thread: u32) -> u32 {
    return thread + thread / 32u;
}

fn ups_first_word(index: u32) -> u32 {
    if UPS_KEEPS_VALUES {
        return ups_input_word(index, 0u);
    }
    return 0u;
}

fn ups_hold(index: u32, i: u32) -> UpsHeld {
    ups_own_flags |= select(0u, 1u << i, ups_is_kept(index));
    var held: UpsHeld;
    held[0] = ups_first_word(index);
    return held;
}

// Of the elements from `first` on, whose flags these are.
fn ups_item_of_flags(flags: u32, first: u32) -> UpsItem {
    let words = vec2(countOneBits(flags), select(0u, first + firstLeadingBit(flags) + 1u, flags != 0u));
    var item: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        item[word] = words[word];
    }
    return item;
}

// The element at `index` is the `bit`-th of `group`.
fn ups_let_go(group: u32, bit: u32, index: u32, first_word: u32) {
    let flags = ups_group_flags[group];
    let in_group = ups_item_of_flags(flags & ups_low_bits(bit), index - bit);
    let before = ups_combine(ups_before_tile, ups_combine(ups_before_groups[group], in_group));
    ups_keep(index, first_word, (flags & (1u << bit)) != 0u, before);
}

fn ups_load_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan) {
    ups_own_flags = 0u;
    ups_own_group = ups_part(span, ups_thread * UPS_ITEMS, UPS_ITEMS);
    if span.len > 0u {
        ups_in_load(held, span);
    }
}

fn ups_scan_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    ups_thread_flags[ups_flags_slot(ups_thread)] = ups_own_flags;
    workgroupBarrier();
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

fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    ups_before_tile = before_tile;
    if UPS_SKIPS_OTHERS && ups_kept_in_tile <= UPS_TILE / UPS_SPARSE {
        // It is less work to fetch the few again than to visit them all.
        for (var left = ups_group_flags[ups_thread] & ups_low_bits(ups_own_group.len); left != 0u; left &= left - 1u) {
            let bit = firstTrailingBit(left);
            ups_let_go(ups_thread, bit, ups_own_group.first + bit, ups_first_word(ups_own_group.first + bit));
        }
        return;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let place = ups_striped(i);
        // No element past the span is flagged.
        if UPS_SKIPS_OTHERS || place < span.len {
            ups_let_go(i * (UPS_THREADS / UPS_ITEMS) + ups_thread / UPS_ITEMS, ups_thread % UPS_ITEMS, span.first + place, (*held)[i][0]);
        }
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
