// The tile of a reduction by key. A thread loads UPS_ITEMS consecutive elements, and walks them twice:
// for the item of item/keyed.wgsl and, once it knows what precedes them, to report the runs that end.

#needs UPS_ENDED, UPS_OPEN_FROM
#import scan/tile
#import scan/keys
#import scan/element/*
#import scan/outcome/*
#import workgroup/thread_scan/* as ups_threads: Item = UpsItem, WORDS = UPS_ITEM_WORDS, THREADS = UPS_THREADS,
    identity = ups_identity, combine = ups_combine

const_assert UPS_ITEMS <= 32u;

alias UpsHeld = UpsValue;

@group(0) @binding(13) var<storage, read_write> ups_unique: array<u32>;

var<private> ups_own_first: u32;
// A bit for each of this thread's elements that ends a run.
var<private> ups_own_ends: u32;
var<private> ups_first_key_words: array<u32, UPS_ITEMS>;
var<private> ups_before_thread: UpsItem;

// What lies past the count joins a run that never ends.
fn ups_load_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>, span: UpsSpan) {
    let own = ups_part(span, ups_thread * UPS_ITEMS, UPS_ITEMS);
    ups_own_first = own.first;
    ups_own_ends = 0u;
    if span.len > 0u {
        let last = ups_count() - 1u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let index = min(own.first + i, last);
            (*held)[i] = ups_value(ups_load_element(index));
            ups_first_key_words[i] = ups_key_word(index, 0u);
            ups_own_ends |= u32((index == last) | ups_keys_differ(index, min(own.first + (i + 1u), last))) << i;
        }
    }
    ups_own_ends &= ups_low_bits(own.len);
}

fn ups_scan_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>) -> UpsItem {
    var open = ups_value_identity();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        open = ups_choose(ups_value_combine(open, (*held)[i]), ups_value(ups_initial()), 0u - ((ups_own_ends >> i) & 1u));
    }
    var item = ups_bare_item(open);
    item[UPS_ENDED] = countOneBits(ups_own_ends);
    item[UPS_OPEN_FROM] = select(0u, ups_own_first + firstLeadingBit(ups_own_ends) + 1u, ups_own_ends != 0u);
    workgroupBarrier();
    let scanned = ups_threads_scan(item);
    ups_before_thread = scanned.before;
    return scanned.total;
}

fn ups_report_run(run: u32, total: UpsValue, start: u32, last: u32, first_key_word: u32) {
    if run < ups_params.room {
        ups_put_outcome(run, total, start);
        let key_at = ups_params.unique_at + run * UPS_KEY_WORDS;
        ups_unique[key_at] = first_key_word;
        for (var word = 1u; word < UPS_KEY_WORDS; word++) {
            ups_unique[key_at + word] = ups_key_word(last, word);
        }
    }
}

fn ups_store_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>, span: UpsSpan, before_tile: UpsItem) {
    let before = ups_combine(before_tile, ups_before_thread);
    var open = ups_value(before);
    var run = before[UPS_ENDED];
    var start = before[UPS_OPEN_FROM];
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        open = ups_value_combine(open, (*held)[i]);
        if (ups_own_ends & (1u << i)) != 0u {
            ups_report_run(run, open, start, ups_own_first + i, ups_first_key_words[i]);
            open = ups_value(ups_initial());
            run++;
            start = ups_own_first + i + 1u;
        }
    }
}

fn ups_total_of_threads(item: UpsItem) -> UpsItem {
    return ups_threads_scan(item).total;
}
