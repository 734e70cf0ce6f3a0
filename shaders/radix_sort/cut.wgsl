// Cuts keys that are in the order of their buckets into windows of whole buckets, for `finish.wgsl`.
// The cuts lie a stride apart, each moved back to the start of its bucket.

#needs UPS_THREADS
#import radix_sort/digit
#import radix_sort/grid
#import core/search as ups_bucket: Probe = u32, is_before = ups_is_before_bucket

const UPS_PROBES = 5u;

@group(0) @binding(14) var<storage, read_write> ups_cuts: array<u32>;

fn ups_bucket_at(index: u32) -> u32 {
    let key = ups_load_key(index);
    return ups_digit_value(ups_digit(1u), key) * UPS_RADIX + ups_digit_value(ups_digit(0u), key);
}

fn ups_is_before_bucket(index: u32, bucket: u32) -> bool {
    return ups_bucket_at(index) < bucket;
}

// As a binary search, but with several probes to a memory round trip.
fn ups_search_widely(first: u32, end: u32, bucket: u32) -> u32 {
    var span = UpsSpan(first, end - first);
    while span.len > 0u {
        let step = span.len / (UPS_PROBES + 1u) + 1u;
        var passed = 0u;
        for (var probe = 0u; probe < UPS_PROBES; probe++) { // unroll
            passed += u32(ups_is_before_bucket(min(span.first + (probe + 1u) * step - 1u, end), bucket));
        }
        span = ups_part(span, passed * step, step - 1u);
    }
    return span.first;
}

fn ups_cut_near(index: u32, count: u32) -> u32 {
    if index == 0u || index >= count {
        return min(index, count);
    }
    let bucket = ups_bucket_at(index);
    let near = index - ups_params.slack;
    if ups_is_before_bucket(near, bucket) {
        return ups_search_widely(near + 1u, index, bucket);
    }
    // A bucket that holds the last cut as well gets a window to itself, as its keys may be equal.
    let is_long = !ups_is_before_bucket(index - ups_params.stride, bucket);
    return ups_bucket_search(0u, count, bucket + u32(is_long));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_cut(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let window = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let count = select(ups_live_count(), 0u, ups_route() == UPS_BY_DIGITS);
    if window < ups_params.windows {
        ups_cuts[window] = ups_cut_near(window * ups_params.stride, count);
    }
    if window == 0u {
        ups_set_grid(ups_div_ceil(count, ups_params.stride));
    }
}
