// The local sort of a whole input whose capacity is large, in the runs where only a few of its keys are live. It is one
// workgroup, and leaves the other runs to Onesweep; see `ups_long_count`. `batch.wgsl` has the algorithm.

#import radix_sort/local/batch
#import workgroup/broadcast as ups_shared_count: WORDS = 1u

const UPS_STAGE_WORDS = UPS_TILE * UPS_KEY_WORDS;

fn ups_stored_slot(i: u32) -> u32 {
    return ups_striped(i);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_few_live(builtins: UpsBuiltins) {
    ups_enter(builtins);
    if ups_is_leader {
        ups_shared_count_put(0u, ups_count());
    }
    let count = ups_shared_count_get()[0];
    if count > UPS_TILE {
        return;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_array_indices[i] = select(UPS_NONE, ups_striped(i), ups_striped(i) < count);
    }
    // The later threads hold only padding, which need not be merged.
    let threads = ups_div_ceil(count, UPS_ITEMS);
    ups_sort_batch(UpsRowTeam(0u, threads), threads);
}
