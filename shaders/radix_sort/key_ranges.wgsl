// Writes the start and the end of each key's run in an array of sorted unsigned keys. Thread k finds by binary search
// where the key k starts or would start, which is also where the key k - 1 ends.

#needs UPS_THREADS
#import radix_sort/elements
#import core/search as ups_start: Probe = UpsKey, is_before = ups_orders_before

@group(0) @binding(2) var<storage, read> ups_source_keys: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_ranges: array<u32>;

fn ups_orders_before(index: u32, key: UpsKey) -> bool {
    var stored: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        stored[word] = ups_source_keys[ups_params.source_keys_at + index * UPS_KEY_WORDS + word];
    }
    return ups_key_is_less(ups_key_sortable(stored), key);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_key_ranges(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var key: UpsKey;
    key[0] = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if key[0] > ups_params.table_len {
        return;
    }
    let start = ups_start_search(0u, ups_count(), key);
    let start_at = ups_params.ranges_at + 2u * key[0];
    if key[0] < ups_params.table_len {
        ups_ranges[start_at] = start;
    }
    if key[0] > 0u {
        ups_ranges[start_at - 1u] = start;
    }
}
