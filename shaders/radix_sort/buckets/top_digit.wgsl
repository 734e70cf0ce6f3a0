// The route by the top digit, for inputs of up to a few million keys. One pass sorts by the highest digit that
// varies, and each of that digit's 256 values is then a bucket group. No sample is needed, because the histogram can
// tell exactly whether every value's keys fit a tile.
//
// This file holds the route's hooks, which the kernels of Onesweep call under `#if sort_buckets`.

#needs UPS_THREADS, UPS_RADIX, UPS_MAY_HAVE_TIES
#needs ups_state, ups_start_at, ups_first_bucket_row, ups_digits, ups_schedule_of
#import radix_sort/buckets/groups
#import radix_sort/elements
#import workgroup/thread

// With fewer varying digits than this, a pass for each is faster than one pass and the sort of the groups.
const UPS_FEWEST_DIGITS_FOR_BUCKETS = 3u;
// The second byte of the entry's flags has a bit for each digit in which some value has more keys than a group holds.
const UPS_OVERFLOW_SHIFT = 8u;

// In the histogram: adds this thread's counts for the four digits of a word to the input's totals, and returns the
// totals as they were. The last workgroup to add to a total thus sees all of it.
fn ups_add_to_totals(word: u32, counts: array<u32, 4>) -> array<u32, 4> {
    var earlier: array<u32, 4>;
    for (var i = 0u; i < 4u; i++) { // unroll
        let digit = 4u * word + i;
        if digit < ups_digits() && ups_thread < UPS_RADIX {
            earlier[i] = atomicAdd(&ups_state[ups_start_at(0u, ups_first_bucket_row() + digit, ups_thread)], counts[i]);
        }
    }
    return earlier;
}

fn ups_overflow_flag(digit: u32, total: u32) -> u32 {
    return u32(total > ups_params.group_tile) << (UPS_OVERFLOW_SHIFT + digit);
}

// Returns a bit for the one digit that makes the buckets, or zero if the keys need a pass for every varying digit.
fn ups_bucket_digits(flags: u32, varying_digits: u32) -> u32 {
    // A group with a NaN or -0 would need the kernel for long groups, which this route does not dispatch.
    let has_ties = UPS_HAS_NUMERIC_KEYS && (flags & UPS_MAY_HAVE_TIES) != 0u;
    if has_ties || countOneBits(varying_digits) < UPS_FEWEST_DIGITS_FOR_BUCKETS {
        return 0u;
    }
    let top_digit = 1u << firstLeadingBit(varying_digits);
    return top_digit & ~(flags >> UPS_OVERFLOW_SHIFT);
}

// Returns where the keys with this value of `digit` start. The value after the last starts at the end of the input.
fn ups_start_of_value(digit: u32, value: u32) -> u32 {
    let start = atomicLoad(&ups_state[ups_start_at(0u, digit, value % UPS_RADIX)]);
    return select(start, ups_count(), value >= UPS_RADIX);
}

// The tile of a group is sized for the plan's capacity, and takes about as long to sort however few keys it holds.
// So if at most half of the capacity is live, an even value takes the next value's keys too, provided that they fit.
fn ups_cut_before_value(digit: u32, value: u32) -> u32 {
    let pair = vec2(ups_start_of_value(digit, value & ~1u), ups_start_of_value(digit, (value | 1u) + 1u));
    let is_shared = ups_count() <= ups_params.count_limit / 2u && pair.y - pair.x <= ups_params.group_tile;
    return select(ups_start_of_value(digit, value), pair.y, is_shared && value % 2u == 1u);
}

// In the second pass, one workgroup writes the cuts. If this run does not take the route, it makes every group empty.
// The grid has one workgroup more than there are tiles, so this delays no tile.
fn ups_find_cuts_in_idle_pass(workgroup: u32, thread: u32) {
    if ups_params.dispatch != 1u || workgroup != ups_params.tiles {
        return;
    }
    let schedule = ups_schedule_of(0u);
    for (var value = thread; value <= UPS_RADIX; value += UPS_THREADS) {
        var cut = 0u;
        if schedule.leaves_buckets {
            cut = ups_cut_before_value(firstLeadingBit(schedule.digits), value);
        }
        ups_set_cut(value, cut);
    }
}
