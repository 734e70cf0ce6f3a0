// A thread finds where one key would start among the sorted keys, which is also where the key
// before it ends.

#needs UPS_THREADS
#import radix_sort/keys
#import core/search as ups_start: Probe = UpsKey, is_before = ups_orders_before

@group(0) @binding(4) var<storage, read_write> ups_ranges: array<u32>;

fn ups_orders_before(index: u32, key: UpsKey) -> bool {
    return ups_key_is_less(ups_key_sortable(ups_load_key(index)), key);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_key_ranges(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var key: UpsKey;
    key[0] = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if key[0] > ups_params.bound {
        return;
    }
    let start = ups_start_search(0u, ups_count(), key);
    let start_at = ups_params.ranges_at + 2u * key[0];
    if key[0] < ups_params.bound {
        ups_ranges[start_at] = start;
    }
    if key[0] > 0u {
        ups_ranges[start_at - 1u] = start;
    }
}
