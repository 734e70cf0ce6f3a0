// The two routes that are chosen from a sample: by top bits, and by CDF. Two passes sort the keys into 65,536
// buckets, and the third pass, which is idle, cuts those into bucket groups.
//
// This file holds the routes' hooks, which the kernels of Onesweep call under `#if sort_buckets`.

#needs UPS_DIGIT_BITS, UPS_RADIX, UPS_CUTS_PER_WORKGROUP, UpsDigit, ups_state, ups_first_bucket_row, ups_digits
#import radix_sort/arrays
#import radix_sort/buckets/groups
#import core/search as ups_buckets: Probe = u32, is_before = ups_is_before_bucket

// ---- Digits ----

// Here the digits are aligned to the top of the key, and it is the lowest one that may have fewer bits. The two highest
// digits are then always the top 16 bits. The indices from `ups_first_bucket_row` on are the digits of the quantile.
fn ups_sampled_digit(index: u32) -> UpsDigit {
    if UPS_HAS_CDF && index >= ups_first_bucket_row() {
        return UpsDigit(32u - UPS_BUCKET_BITS + UPS_DIGIT_BITS * (index - ups_first_bucket_row()), UPS_RADIX - 1u);
    }
    let missing_bits = UPS_DIGIT_BITS * ups_digits() - ups_params.bits;
    if index == 0u {
        return UpsDigit(ups_params.low_bit, (UPS_RADIX - 1u) >> missing_bits);
    }
    return UpsDigit(ups_params.low_bit + UPS_DIGIT_BITS * index - missing_bits, UPS_RADIX - 1u);
}

// Returns a bit for each of the two digits that make the buckets, or zero on the route by digits. Only the hook of
// the same name in `top_digit.wgsl` needs the arguments.
fn ups_bucket_digits(flags: u32, varying_digits: u32) -> u32 {
    let lower_digit = select(ups_digits() - UPS_BUCKET_PASSES, ups_first_bucket_row(), ups_is_by_cdf());
    return select(3u << lower_digit, 0u, ups_choice.route == UPS_BY_DIGITS);
}

fn ups_is_by_cdf() -> bool {
    return UPS_HAS_CDF && ups_choice.route == UPS_BY_CDF;
}

// Returns the quantile of a canonical key.
fn ups_quantile_of_key(key: UpsKey) -> u32 {
    let depth = ups_depth(ups_choice.cdf_range, ups_key_counted_bits(key));
    return ups_quantile(ups_choice.cdf_pieces[ups_interval_of(depth)], depth);
}

fn ups_digit_of_quantile(digit: UpsDigit, key: UpsKey) -> u32 {
    return (ups_quantile_of_key(key) >> digit.shift) & digit.mask;
}

// ---- Skipping work ----

// The word of the state's header in which the sampler tells the histogram's other workgroups to skip low digits.
const UPS_FIRST_DIGIT_TO_COUNT = 10u;

// The histogram starts before the route is known, and so counts every digit. Its workgroups check this word before
// each tile, and never wait for it: counts of digits that turn out not to be needed do no harm. For keys of one word
// the histogram is over too soon for the check to pay.
fn ups_first_digit_to_count() -> u32 {
    if UPS_KEY_WORDS == 1u {
        return 0u;
    }
    return atomicLoad(&ups_state[UPS_FIRST_DIGIT_TO_COUNT]);
}

// Returns whether the choice alone shows that this pass has nothing to do from element `first` on. The workgroup can
// then leave without queueing for a ticket.
fn ups_is_surely_idle(first: u32) -> bool {
    let is_only_for_digits = ups_params.dispatch >= UPS_BUCKET_PASSES || ups_params.is_direct_pass != 0u;
    return (is_only_for_digits && ups_choice.route != UPS_BY_DIGITS) || first >= ups_choice.count;
}

// ---- Finding the cuts ----

fn ups_bucket_at(index: u32) -> u32 {
    let key = ups_load_key(index);
    if ups_is_by_cdf() {
        return ups_quantile_of_key(ups_key_canonical(key)) >> (32u - UPS_BUCKET_BITS);
    }
    return ups_top_bits(ups_key_sortable(key)) >> (32u - UPS_BUCKET_BITS);
}

fn ups_is_before_bucket(index: u32, bucket: u32) -> bool {
    return ups_bucket_at(index) < bucket;
}

// Returns the start of the bucket that holds `index`, which is a multiple of `stride`. If that bucket also holds the
// previous multiple, it returns the bucket's end instead. Such a long bucket thus becomes a group by itself, which is
// quick to sort if its keys are all equal.
fn ups_cut_near(index: u32, stride: u32) -> u32 {
    if index == 0u {
        return 0u;
    }
    let bucket = ups_bucket_at(index);
    let is_long = !ups_is_before_bucket(index - stride, bucket);
    let range = select(vec2(index - stride, index), vec2(index, ups_choice.count), is_long);
    return ups_buckets_search(range.x, range.y, bucket + u32(is_long));
}

// In the third pass, whose source holds the buckets, the first workgroups find a cut with each of their first threads.
// Each takes only a few, because the loads of a binary search are scattered.
fn ups_find_cuts_in_idle_pass(workgroup: u32, thread: u32) {
    let index = workgroup * UPS_CUTS_PER_WORKGROUP + thread;
    if ups_params.dispatch == UPS_BUCKET_PASSES && thread < UPS_CUTS_PER_WORKGROUP && index < ups_bucket_groups() {
        let stride = ups_cut_stride(ups_choice.route);
        ups_set_cut(index, ups_cut_near(index * stride, stride));
    }
}
