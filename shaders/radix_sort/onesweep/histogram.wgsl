// Onesweep's histogram, which reads the keys once for all the passes. A workgroup takes a share of one segment, and:
//
//   1. resets the look-back statuses of the passes' tiles in its share;
//   2. counts the values of every digit in workgroup memory;
//   3. scans each digit's counts, and adds the results to the segment's entry. The sum of the workgroups' scans is
//      the scan of their sums, so the entry ends up with the start of each value, and no scan dispatch is needed;
//   4. notes in the entry's flags which digits vary, and whether any key is out of order.

#import device/grid
#import device/status
#import radix_sort/onesweep/state
#import workgroup/tile
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/histogram as ups_counters: BINS = UPS_COUNTERS
#import workgroup/sums as ups_sums: WORDS = 4u, THREADS = UPS_RADIX
#import workgroup/broadcast as ups_shared_segment: WORDS = 4u

// There is a row of counters for each digit that a key can have.
#if sort_buckets == sampled
#import radix_sort/buckets/sampler
const UPS_COUNTERS = max(4u * UPS_KEY_WORDS * UPS_RADIX, UPS_SAMPLER_COUNTERS);
#else
const UPS_COUNTERS = 4u * UPS_KEY_WORDS * UPS_RADIX;
#endif

// The workgroup's contribution to the segment's flags.
var<workgroup> ups_found_flags: atomic<u32>;
// UPS_OUT_OF_ORDER once any thread has found a key below an earlier one, and zero until then.
var<workgroup> ups_disorder: atomic<u32>;

// Makes the statuses of the tiles that start within `span` say "not published yet" to the first look-back. An
// unordered first pass has no look-back, so then the first one is in the second pass, which has the other parity.
fn ups_reset_statuses(segment: UpsLongSegment, span: UpsSpan) {
    let skipped = span.first - segment.span.first;
    let first = (segment.first_tile + ups_div_ceil(skipped, UPS_PASS_TILE)) * UPS_RADIX;
    let end = (segment.first_tile + ups_div_ceil(skipped + span.len, UPS_PASS_TILE)) * UPS_RADIX;
    for (var word = first + ups_thread; word < end; word += UPS_THREADS) {
        atomicStore(&ups_status[word], select(UPS_STATUS_ODD, 0u, ups_params.has_unordered_pass != 0u));
    }
}

// Counts the first `len` keys of a tile, in the digits from `first_digit` up.
fn ups_count_digits(keys: array<UpsKey, UPS_ITEMS>, len: u32, first_digit: u32) {
    for (var index = first_digit; index < ups_digits(); index++) {
        let digit = ups_digit(index);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let counter = index * UPS_RADIX + ups_digit_of_key(digit, keys[i]);
            if ups_striped(i) < len {
                ups_counters_add(counter);
            }
        }
    }
}

// Loads a tile in canonical form, and notes in the flags if it has a NaN or -0.
fn ups_load_canonical(keys: ptr<function, array<UpsKey, UPS_ITEMS>>, span: UpsSpan) {
    ups_keys_load(keys, span);
    if UPS_HAS_NUMERIC_KEYS && ups_may_any_tie(*keys) {
        atomicOr(&ups_found_flags, UPS_MAY_HAVE_TIES);
        *keys = ups_canonical_keys(*keys);
    }
}

fn ups_count_keys(span: UpsSpan) {
    var keys: array<UpsKey, UPS_ITEMS>;
    for (var done = 0u; done < span.len; done += UPS_TILE) {
#if sort_buckets == sampled
        let first_digit = ups_first_digit_to_count();
        if first_digit >= ups_digits() {
            break;
        }
#else
        let first_digit = 0u;
#endif
        let rest = UpsSpan(span.first + done, span.len - done);
        ups_load_canonical(&keys, rest);
        // For a full tile the length is a constant, so the compiler removes the branch around each key.
        if rest.len >= UPS_TILE {
            ups_count_digits(keys, UPS_TILE, first_digit);
        } else {
            ups_count_digits(keys, rest.len, first_digit);
        }
        // Most inputs show a descent among a thread's own keys, and `ups_check_order` then loads nothing.
        if ups_key_is_less(ups_key_counted_bits(keys[UPS_ITEMS - 1u]), ups_key_counted_bits(keys[0])) {
            atomicStore(&ups_disorder, UPS_OUT_OF_ORDER);
        }
    }
}

// Scans the counts of the four digits in one word of the key, with a thread for each digit value, and adds the
// results to the entry. A digit varies if any key differs in it from the segment's first. It ends with a barrier.
fn ups_add_to_starts(word: u32, entry: u32, first_key: UpsKey) {
    var counts: array<u32, 4>;
    for (var i = 0u; i < 4u; i++) { // unroll
        counts[i] = ups_counters_count((4u * word + i) * UPS_RADIX + ups_thread % UPS_RADIX);
    }
#if sort_buckets == top_digit
    let earlier_totals = ups_add_to_totals(word, counts);
#endif
    let starts = ups_sums_before(counts);
    var flags = 0u;
    for (var i = 0u; i < 4u; i++) { // unroll
        let digit = 4u * word + i;
        if digit < ups_digits() && ups_thread < UPS_RADIX {
            atomicAdd(&ups_state[ups_start_at(entry, digit, ups_thread)], starts[i]);
            let first_value = ups_digit_of_key(ups_digit(digit), ups_key_canonical(first_key));
            flags |= u32(counts[i] > 0u && ups_thread != first_value) << digit;
#if sort_buckets == top_digit
            flags |= ups_overflow_flag(digit, earlier_totals[i] + counts[i]);
#endif
        }
    }
    atomicOr(&ups_found_flags, flags);
    workgroupBarrier();
}

const UPS_COMPARED_AT_ONCE = 4u;

// Compares each key with the next, until some thread finds a descent. Each key is also compared with the segment's
// first, which lets a workgroup whose keys all equal that one skip this check: a descent into its share is then
// noticed by the workgroup before it, and a descent out of its share by the workgroup after it.
fn ups_check_order(span: UpsSpan, segment: UpsSpan, first_key: UpsKey) {
    let last = segment.first + segment.len - 1u;
    let step = UPS_COMPARED_AT_ONCE * UPS_THREADS;
    for (var done = 0u; done < span.len && atomicLoad(&ups_disorder) == 0u; done += step) {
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

// Returns the keys that a workgroup counts. A whole input is shared evenly among a fixed number of workgroups, which
// keeps the atomics of step 3 few. With rows or segments, a workgroup takes one tile of the passes.
fn ups_share_of(workgroup: u32, segment: UpsLongSegment) -> UpsSpan {
    var share = UPS_PASS_TILE;
    if UPS_LAYOUT == UPS_WHOLE {
        share = ups_div_ceil(ups_div_ceil(segment.span.len, UPS_TILE), ups_params.histogram_workgroups) * UPS_TILE;
    }
    return ups_part(segment.span, (workgroup - segment.first_tile) * share, share);
}

fn ups_count_share(workgroup: u32) {
    if ups_is_leader {
        let found = ups_segment_of_tile(workgroup, ups_long_count());
        ups_shared_segment_put(0u, found.entry);
        ups_shared_segment_put(1u, found.span.first);
        ups_shared_segment_put(2u, found.span.len);
        ups_shared_segment_put(3u, found.first_tile);
        atomicStore(&ups_found_flags, 0u);
        atomicStore(&ups_disorder, 0u);
    }
    let words = ups_shared_segment_get();
    let segment = UpsLongSegment(words[0], UpsSpan(words[1], words[2]), words[3]);
    let span = ups_share_of(workgroup, segment);
    if span.len == 0u {
        return;
    }
    let first_key = ups_load_key(segment.span.first);
    ups_counters_clear();
    ups_reset_statuses(segment, span);
    workgroupBarrier();

    ups_count_keys(span);
    workgroupBarrier();

    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        ups_add_to_starts(word, segment.entry, first_key);
    }
    if (atomicLoad(&ups_found_flags) & UPS_VARYING_DIGITS) != 0u {
        ups_check_order(span, segment.span, first_key);
    }
    workgroupBarrier();
    if ups_is_leader {
        let flags = atomicLoad(&ups_found_flags) | atomicLoad(&ups_disorder);
        atomicOr(&ups_state[ups_entry_at(segment.entry) + UPS_ENTRY_FLAGS], flags);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_histogram(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
#if sort_buckets == sampled
    // The dispatch has one more workgroup, which chooses the route while the others count.
    if ups_place_in_grid(group) == 0u {
        ups_choose_route();
    } else {
        ups_count_share(ups_place_in_grid(group) - 1u);
    }
#else
    ups_count_share(ups_place_in_grid(group));
#endif
}
