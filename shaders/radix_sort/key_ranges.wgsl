// A thread finds where one key would start among the sorted keys, which is also where the key
// before it ends. There are `segments` keys in the table, which is bound as the target values.

@compute @workgroup_size(UPS_THREADS)
fn ups_key_ranges(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var key: UpsKey;
    key[0] = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if key[0] > ups_params.segments {
        return;
    }
    var low = 0u;
    var high = ups_count();
    while low < high {
        let middle = low + (high - low) / 2u;
        if ups_is_less(ups_sortable(ups_load_key(middle)), key) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    let start_at = ups_params.target_values_at + 2u * key[0];
    if key[0] < ups_params.segments {
        ups_target_values[start_at] = low;
    }
    if key[0] > 0u {
        ups_target_values[start_at - 1u] = low;
    }
}
