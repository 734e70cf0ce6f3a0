// Counts the values of every digit in one pass over the keys, and then looks whether they are out of order.
// A thread looks after one value. Each workgroup scans its own counts before it adds them to the
// segment's, so that the sums are already the places where each value starts.

#import radix_sort/keys
#import radix_sort/state
#import radix_sort/grid
#import radix_sort/ties
#import device/status
#import workgroup/tile
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/histogram as ups_values: BINS = 4u*UPS_KEY_WORDS*UPS_RADIX
#import workgroup/sums as ups_sums: WORDS = 4u, THREADS = UPS_RADIX
#import workgroup/broadcast/* as ups_shared_home: WORDS = 4u

const UPS_COMPARED_AT_ONCE = 4u;

var<workgroup> ups_findings: atomic<u32>;
// UPS_OUT_OF_ORDER, or zero.
var<workgroup> ups_disorder: atomic<u32>;

// Compares each key with the next, until some thread finds a descent: in most inputs, at once. It also
// compares them with the segment's first, so a workgroup that has only that key need not look.
fn ups_check_order(span: UpsSpan, segment: UpsSpan, first_key: UpsKey) {
    let last = segment.first + segment.len - 1u;
    for (var done = 0u; done < span.len && atomicLoad(&ups_disorder) == 0u; done += UPS_COMPARED_AT_ONCE * UPS_THREADS) {
        var descends = false;
        for (var i = 0u; i < UPS_COMPARED_AT_ONCE; i++) { // unroll
            let index = min(span.first + done + ups_striped(i), last);
            let key = ups_key_sortable(ups_load_key(index));
            let next = ups_key_sortable(ups_load_key(min(index + 1u, last)));
            descends |= ups_key_is_less(next, key) | ups_key_is_less(key, ups_key_sortable(first_key));
        }
        if descends {
            atomicStore(&ups_disorder, UPS_OUT_OF_ORDER);
        }
    }
}

fn ups_count_digits(keys: array<UpsKey, UPS_ITEMS>, len: u32) {
    for (var index = 0u; index < ups_digits(); index++) {
        let digit = ups_digit(index);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let counter = index * UPS_RADIX + ups_digit_of_key(digit, keys[i]);
            if ups_striped(i) < len {
                ups_values_add(counter);
            }
        }
    }
}

// Loads a tile in canonical form, and notes whether that has changed a key.
fn ups_load_canonical(keys: ptr<function, array<UpsKey, UPS_ITEMS>>, span: UpsSpan) {
    ups_keys_load(keys, span);
    if UPS_HAS_NUMERIC_KEYS && ups_may_any_tie(*keys) {
        atomicOr(&ups_findings, UPS_MAY_HAVE_TIES);
        *keys = ups_canonical_keys(*keys);
    }
}

fn ups_count_keys(span: UpsSpan) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let rest = UpsSpan(span.first + done, span.len - done);
        ups_load_canonical(&keys, rest);
        // With a constant length the compiler drops the branches.
        if rest.len >= UPS_TILE {
            ups_count_digits(keys, UPS_TILE);
        } else {
            ups_count_digits(keys, rest.len);
        }
        // A descent among a thread's own keys spares `ups_check_order` its loads.
        if ups_key_is_less(ups_key_counted_bits(keys[UPS_ITEMS - 1u]), ups_key_counted_bits(keys[0])) {
            atomicStore(&ups_disorder, UPS_OUT_OF_ORDER);
        }
    }
}

fn ups_count_buckets(span: UpsSpan) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let rest = UpsSpan(span.first + done, span.len - done);
        ups_load_canonical(&keys, rest);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            keys[i][0] = ups_height_on_curve(keys[i]) >> (32u - UPS_BUCKET_BITS);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_striped(i) < rest.len {
                ups_values_add(keys[i][0] % UPS_RADIX);
                ups_values_add(UPS_RADIX + keys[i][0] / UPS_RADIX);
            }
        }
    }
}

// Adds up the four digits of one word of the key. A digit is uneven if the keys with some value
// outgrow a window, which the last workgroup to add to that total is sure to see.
fn ups_add_to_starts(word: u32, slot: u32, first_key: UpsKey) {
    var counts: array<u32, 4>;
    var of_others: array<u32, 4>;
    for (var i = 0u; i < 4u; i++) { // unroll
        let digit = 4u * word + i;
        counts[i] = ups_values_count(digit * UPS_RADIX + ups_thread % UPS_RADIX);
        if UPS_MAY_FINISH_TOP_DIGIT && digit < ups_digits() && ups_thread < UPS_RADIX {
            of_others[i] = atomicAdd(&ups_state[ups_total_at(digit, ups_thread)], counts[i]);
        }
    }
    let starts = ups_sums_before(counts);
    var findings = 0u;
    for (var i = 0u; i < 4u; i++) { // unroll
        let digit = 4u * word + i;
        if digit < ups_digits() && ups_thread < UPS_RADIX {
            atomicAdd(&ups_state[ups_start_at(slot, digit, ups_thread)], starts[i]);
            findings |= u32(counts[i] > 0u && ups_thread != ups_digit_value(ups_digit(digit), first_key)) << digit;
            let is_uneven = UPS_MAY_FINISH_TOP_DIGIT && of_others[i] + counts[i] > ups_params.window_tile;
            findings |= u32(is_uneven) << (UPS_UNEVEN_SHIFT + digit);
        }
    }
    atomicOr(&ups_findings, findings);
    workgroupBarrier();
}

// Those of the sweeps' tiles that start within `span`.
fn ups_reset_statuses(home: UpsHome, span: UpsSpan) {
    let skipped = span.first - home.segment.first;
    let first = (home.first_tile + ups_div_ceil(skipped, UPS_SWEEP_TILE)) * UPS_RADIX;
    let end = (home.first_tile + ups_div_ceil(skipped + span.len, UPS_SWEEP_TILE)) * UPS_RADIX;
    for (var word = first + ups_thread; word < end; word += UPS_THREADS) {
        atomicStore(&ups_status[word], select(UPS_ODD, 0u, ups_params.partitions != 0u));
    }
}

fn ups_count_portion(workgroup: u32) {
    if ups_is_leader {
        let found = ups_home_of(workgroup);
        ups_shared_home_put(0u, found.slot);
        ups_shared_home_put(1u, found.segment.first);
        ups_shared_home_put(2u, found.segment.len);
        ups_shared_home_put(3u, found.first_tile);
        atomicStore(&ups_findings, 0u);
        atomicStore(&ups_disorder, 0u);
    }
    let words = ups_shared_home_get();
    let home = UpsHome(words[0], UpsSpan(words[1], words[2]), words[3]);
    // A whole input is shared out evenly; otherwise a workgroup takes one tile of the sweeps.
    var portion = UPS_SWEEP_TILE;
    if UPS_LAYOUT == UPS_WHOLE {
        portion = ups_div_ceil(ups_div_ceil(home.segment.len, UPS_TILE), ups_params.histogram_workgroups) * UPS_TILE;
    }
    let span = ups_part(home.segment, (workgroup - home.first_tile) * portion, portion);
    if span.len == 0u {
        return;
    }
    let first_key = ups_load_key(home.segment.first);
    ups_values_clear();
    ups_reset_statuses(home, span);
    workgroupBarrier();

    if UPS_HAS_CHOICE && ups_route() == UPS_BY_CURVE {
        ups_count_buckets(span);
    } else {
        ups_count_keys(span);
    }
    workgroupBarrier();

    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        ups_add_to_starts(word, home.slot, first_key);
    }
    if ups_route() == UPS_BY_DIGITS && atomicLoad(&ups_findings) % (1u << UPS_UNEVEN_SHIFT) != 0u {
        ups_check_order(span, home.segment, first_key);
    }
    workgroupBarrier();
    if ups_is_leader {
        atomicOr(&ups_state[ups_slot_at(home.slot) + UPS_SLOT_FINDINGS], atomicLoad(&ups_findings) | atomicLoad(&ups_disorder));
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_histogram(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    ups_count_portion(ups_place_in_grid(group));
}
