// The tile of a compaction. A thread holds the first word of each of its striped elements, and only
// their flags pass through workgroup memory, as bits. There each thread gathers those of one group of
// UPS_ITEMS consecutive elements, a power of two, and the groups are scanned.
//
// The first word of an item counts the kept elements. A second, if any, is the index after the last.

#needs ups_is_kept, ups_keep
#import scan/tile
#import scan/input
#import scan/flag/*
#import scan/keep/*
#import workgroup/load as ups_in: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_hold
#import workgroup/store as ups_out: Item = UpsHeld, ITEMS = UPS_ITEMS, place = ups_striped, write = ups_let_go
#import workgroup/thread_scan/* as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine

const_assert UPS_ITEMS <= 32u && UPS_THREADS % UPS_ITEMS == 0u;

alias UpsHeld = UpsValue;

var<private> ups_own_flags: u32;
var<private> ups_own_group: UpsSpan;

var<workgroup> ups_thread_flags: array<u32, UPS_THREADS + UPS_THREADS / 32u>;
var<workgroup> ups_group_flags: array<u32, UPS_THREADS>;
var<workgroup> ups_before_groups: array<UpsItem, UPS_THREADS>;

// A gap after every 32 words keeps the groups on different memory banks.
fn ups_flags_slot(thread: u32) -> u32 {
    return thread + thread / 32u;
}

fn ups_hold(index: u32, i: u32) -> UpsHeld {
    ups_own_flags |= u32(ups_is_kept(index)) << i;
    var held: UpsHeld;
    if UPS_KEEPS_VALUES {
        held[0] = ups_input_word(index, 0u);
    }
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

fn ups_let_go(index: u32, held: UpsHeld, i: u32) {
    let group = ups_striped(i) / UPS_ITEMS;
    let bit = ups_thread % UPS_ITEMS;
    let flags = ups_group_flags[group];
    let in_group = ups_item_of_flags(flags & ups_low_bits(bit), index - bit);
    let before = ups_combine(ups_before_tile, ups_combine(ups_before_groups[group], in_group));
    ups_keep(index, held[0], (flags & (1u << bit)) != 0u, before);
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
    let i = ups_thread * UPS_ITEMS / UPS_THREADS;
    var flags = 0u;
    for (var bit = 0u; bit < UPS_ITEMS; bit++) { // unroll
        flags |= ((ups_thread_flags[first_slot + bit] >> i) & 1u) << bit;
    }
    flags &= ups_low_bits(ups_own_group.len);

    let scanned = ups_threads_scan(ups_item_of_flags(flags, ups_own_group.first));
    ups_group_flags[ups_thread] = flags;
    ups_before_groups[ups_thread] = scanned.before;
    workgroupBarrier();
    return scanned.total;
}

fn ups_store_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    ups_before_tile = before_tile;
    ups_out_store(held, span);
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
