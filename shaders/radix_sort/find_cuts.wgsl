// Cuts keys that are in the order of their buckets into windows of whole buckets, for `finish.wgsl`.
// After a sample the cuts lie a stride apart, each moved back to the start of its bucket.

#needs UPS_CUTTERS
#import radix_sort/keys
#import radix_sort/work
#import radix_sort/cut_table
#import core/search as ups_buckets: Probe = u32, is_before = ups_is_before_bucket

fn ups_bucket_at(index: u32) -> u32 {
    let key = ups_load_key(index);
    if ups_route() == UPS_BY_CURVE {
        return ups_height_on_curve(ups_key_canonical(key)) >> (32u - UPS_BUCKET_BITS);
    }
    return ups_top_bits(ups_key_sortable(key)) >> (32u - UPS_BUCKET_BITS);
}

fn ups_is_before_bucket(index: u32, bucket: u32) -> bool {
    return ups_bucket_at(index) < bucket;
}

fn ups_cut_near(index: u32, stride: u32) -> u32 {
    if index == 0u {
        return 0u;
    }
    let bucket = ups_bucket_at(index);
    // A bucket that holds the last cut as well gets a window to itself, as its keys may be equal.
    let is_long = !ups_is_before_bucket(index - stride, bucket);
    let range = select(vec2(index - stride, index), vec2(index, ups_live_count()), is_long);
    return ups_buckets_search(range.x, range.y, bucket + u32(is_long));
}

// A workgroup's share of the cuts, if there are buckets. It is small, since the searches' loads are scattered.
fn ups_cut_windows(workgroup: u32, thread: u32) {
    let window = workgroup * UPS_CUTTERS + thread;
    let stride = ups_window_stride(ups_route());
    if thread < UPS_CUTTERS && window < ups_div_ceil(ups_live_count(), stride) && ups_work_of(0u).leaves_buckets {
        ups_set_cut(window, ups_cut_near(window * stride, stride));
    }
}

fn ups_start_of_value(digit: u32, value: u32) -> u32 {
    let start = atomicLoad(&ups_state[ups_start_at(0u, digit, value % UPS_RADIX)]);
    return select(start, ups_live_count(), value >= UPS_RADIX);
}

// The windows' tile is meant for the capacity, and takes about as long however few keys it has. When
// half or less is live, two values that fit it share one.
fn ups_cut_before_value(digit: u32, value: u32) -> u32 {
    let pair = vec2(ups_start_of_value(digit, value & ~1u), ups_start_of_value(digit, (value | 1u) + 1u));
    let is_shared = ups_live_count() <= ups_params.count_limit / 2u && pair.y - pair.x <= ups_params.window_tile;
    return select(ups_start_of_value(digit, value), pair.y, is_shared && value % 2u == 1u);
}

// Each value of the highest digit that varies has a window. They are all empty unless that digit alone is swept.
fn ups_cut_by_top_digit(thread: u32, threads: u32) {
    let work = ups_work_of(0u);
    for (var value = thread; value <= UPS_RADIX; value += threads) {
        var cut = 0u;
        if work.leaves_buckets {
            cut = ups_cut_before_value(firstLeadingBit(work.digits), value);
        }
        ups_set_cut(value, cut);
    }
}
