// For inputs too short to wait for a choice: one more workgroup of the histogram takes the sample while
// the others count every digit. Top bits are then the two highest of those. There is no curve, whose
// buckets would have to be counted.

#import radix_sort/choose
#import radix_sort/histogram

@compute @workgroup_size(UPS_THREADS)
fn ups_count_and_choose(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let workgroup = ups_place_in_grid(group);
    if workgroup > 0u {
        ups_count_portion(workgroup - 1u);
    } else if ups_choose_route(false) == UPS_BY_TOP_BITS && ups_is_leader {
        atomicOr(&ups_state[ups_slot_at(0u) + UPS_SLOT_FINDINGS], UPS_EVEN_TOP_BITS);
    }
}
