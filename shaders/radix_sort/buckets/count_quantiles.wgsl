// The histogram of the route by CDF. Onesweep's own histogram ran beside the sampler, before the CDF was known. This
// dispatch therefore counts the two digits of the keys' quantiles, in the same way. On the other routes it is idle.

#import device/grid
#import radix_sort/onesweep/state
#import workgroup/tile
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/histogram as ups_counters: BINS = UPS_BUCKET_PASSES*UPS_RADIX
#import workgroup/sums as ups_sums: WORDS = UPS_BUCKET_PASSES, THREADS = UPS_RADIX

// Counts the keys of `span`, and returns whether this thread has seen a NaN or -0.
fn ups_count_quantile_digits(span: UpsSpan) -> bool {
    var keys: array<UpsKey, UPS_ITEMS>;
    var has_ties = false;
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let rest = UpsSpan(span.first + done, span.len - done);
        ups_keys_load(&keys, rest);
        if UPS_HAS_NUMERIC_KEYS && ups_may_any_tie(keys) {
            has_ties = true;
            keys = ups_canonical_keys(keys);
        }
        var buckets: array<u32, UPS_ITEMS>;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            buckets[i] = ups_quantile_of_key(keys[i]) >> (32u - UPS_BUCKET_BITS);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if ups_striped(i) < rest.len {
                ups_counters_add(buckets[i] % UPS_RADIX);
                ups_counters_add(UPS_RADIX + buckets[i] / UPS_RADIX);
            }
        }
    }
    return has_ties;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_quantiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let share = ups_div_ceil(ups_div_ceil(ups_choice.count, UPS_TILE), ups_params.quantile_workgroups) * UPS_TILE;
    let span = ups_part(UpsSpan(0u, ups_choice.count), ups_place_in_grid(group) * share, share);
    if ups_choice.route != UPS_BY_CDF || span.len == 0u {
        return;
    }
    ups_enter(builtins);
    ups_counters_clear();
    workgroupBarrier();

    // The first histogram may have stopped early, so it may have missed the ties.
    if ups_count_quantile_digits(span) {
        atomicOr(&ups_state[ups_entry_at(0u) + UPS_ENTRY_FLAGS], UPS_MAY_HAVE_TIES);
    }
    workgroupBarrier();

    var counts: array<u32, UPS_BUCKET_PASSES>;
    for (var digit = 0u; digit < UPS_BUCKET_PASSES; digit++) { // unroll
        counts[digit] = ups_counters_count(digit * UPS_RADIX + ups_thread % UPS_RADIX);
    }
    let starts = ups_sums_before(counts);
    if ups_thread < UPS_RADIX {
        for (var digit = 0u; digit < UPS_BUCKET_PASSES; digit++) { // unroll
            atomicAdd(&ups_state[ups_start_at(0u, ups_first_bucket_row() + digit, ups_thread)], starts[digit]);
        }
    }
}
