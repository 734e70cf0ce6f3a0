// Cuts keys that are in the order of their buckets into windows of whole buckets, for `finish.wgsl`.
// The cuts lie a stride apart, each moved back to the start of its bucket.
//
// It runs after the second sweep. On the route by digits it tells the others whether they have work.

#needs UPS_THREADS
#import radix_sort/route/chosen
#import radix_sort/work
#import radix_sort/grid
#import core/search as ups_buckets: Probe = u32, is_before = ups_is_before_bucket

@group(0) @binding(14) var<storage, read_write> ups_cuts: array<u32>;

fn ups_bucket_at(index: u32) -> u32 {
    let key = ups_load_key(index);
    if ups_route() == UPS_BY_CURVE {
        return ups_height_on_curve(key) >> (32u - UPS_BUCKET_BITS);
    }
    return ups_top_bits(ups_key_sortable(key)) >> (32u - UPS_BUCKET_BITS);
}

fn ups_is_before_bucket(index: u32, bucket: u32) -> bool {
    return ups_bucket_at(index) < bucket;
}

fn ups_cut_near(index: u32, count: u32) -> u32 {
    if index == 0u {
        return 0u;
    }
    let slack = ups_slack(ups_route());
    let stride = ups_window_stride(ups_route());
    let bucket = ups_bucket_at(index);
    let is_short = ups_is_before_bucket(index - slack, bucket);
    if is_short || ups_is_before_bucket(index - stride, bucket) {
        return ups_buckets_search(index - select(stride, slack, is_short), index, bucket);
    }
    // A bucket that holds the last cut as well gets a window to itself, as its keys may be equal.
    return ups_buckets_search(index, count, bucket + 1u);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_cut(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let window = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if window < ups_choice.windows {
        ups_cuts[window] = ups_cut_near(window * ups_window_stride(ups_route()), ups_choice.count);
    }
    if window == 0u {
        ups_set_grid(ups_choice.windows);
        ups_choice.sweeps = ups_work_of(0u).sweeps;
    }
}
