// Cuts keys that are in the order of their buckets into windows of whole buckets, for `finish.wgsl`.
// The cuts lie a stride apart, each moved back to the start of its bucket.

#needs UPS_THREADS
#import radix_sort/digit
#import radix_sort/grid
#import core/search as ups_bucket: Probe = u32, is_before = ups_is_before_bucket

@group(0) @binding(18) var<storage, read_write> ups_cuts: array<u32>;

fn ups_bucket_at(index: u32) -> u32 {
    let key = ups_load_key(index);
    return ups_digit_value(ups_digit(1u), key) * UPS_RADIX + ups_digit_value(ups_digit(0u), key);
}

fn ups_is_before_bucket(index: u32, bucket: u32) -> bool {
    return ups_bucket_at(index) < bucket;
}

fn ups_cut_near(index: u32, count: u32) -> u32 {
    if index == 0u || index >= count {
        return min(index, count);
    }
    let bucket = ups_bucket_at(index);
    let near = index - ups_params.slack;
    if ups_is_before_bucket(near, bucket) {
        return ups_bucket_search(near, index, bucket);
    }
    // A bucket that holds the last cut as well gets a window to itself, as its keys may be equal.
    let is_long = !ups_is_before_bucket(index - ups_params.stride, bucket);
    return ups_bucket_search(0u, count, bucket + u32(is_long));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_cut(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let window = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let count = select(ups_live_count(), 0u, ups_route() == UPS_BY_DIGITS);
    if window <= ups_params.windows {
        ups_cuts[window] = ups_cut_near(window * ups_params.stride, count);
    }
    if window == 0u {
        ups_set_grid(ups_div_ceil(count, ups_params.stride));
    }
}
