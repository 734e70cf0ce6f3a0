// Writes the start and the end of each key's run in an array of sorted unsigned keys. A binary search finds where the
// key k starts or would start, which is also where the key k - 1 ends. A search is a chain of dependent loads, so each
// thread interleaves several.

#needs UPS_THREADS, UPS_ITEMS
#import radix_sort/elements

@group(0) @binding(2) var<storage, read> ups_source_keys: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_ranges: array<u32>;

fn ups_orders_before(index: u32, entry: u32) -> bool {
    var key: UpsKey;
    key[0] = entry;
    var stored: UpsKey;
    for (var word = 0u; word < UPS_KEY_WORDS; word++) { // unroll
        stored[word] = ups_source_keys[ups_params.source_keys_at + index * UPS_KEY_WORDS + word];
    }
    return ups_key_is_less(ups_key_sortable(stored), key);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_key_ranges(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first_entry = (ups_params.first_workgroup + group.x) * UPS_THREADS * UPS_ITEMS + thread;
    if first_entry > ups_params.table_len {
        return;
    }
    var starts: array<u32, UPS_ITEMS>;
    for (var len = ups_count(); len > 0u; len /= 2u) {
        let half = len - len / 2u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            starts[i] += select(0u, half, ups_orders_before(starts[i] + half - 1u, first_entry + i * UPS_THREADS));
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let entry = first_entry + i * UPS_THREADS;
        let start_at = ups_params.ranges_at + 2u * entry;
        if entry < ups_params.table_len {
            ups_ranges[start_at] = starts[i];
        }
        if entry > 0u && entry <= ups_params.table_len {
            ups_ranges[start_at - 1u] = starts[i];
        }
    }
}
