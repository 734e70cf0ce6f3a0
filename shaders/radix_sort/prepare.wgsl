// Readies the state for a run.

#needs UPS_THREADS, UPS_ITEMS
#import radix_sort/state
#import radix_sort/grid

// A whole input is one row. Segments have no row length, and add their tiles as they are listed.
fn ups_live_tiles() -> u32 {
    if ups_params.row_length == 0u {
        return 0u;
    }
    let full_rows = ups_count() / ups_params.row_length;
    return full_rows * ups_tiles_per_row() + ups_div_ceil(ups_count() % ups_params.row_length, UPS_SWEEP_TILE);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_clear_state(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS * UPS_ITEMS + thread;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if first + i * UPS_THREADS < arrayLength(&ups_state) {
            atomicStore(&ups_state[first + i * UPS_THREADS], 0u);
        }
    }
    if first == 0u {
        ups_set_grid(ups_live_tiles());
    }
}

// Gives each long segment a slot and a run of tiles. Their order does not affect the result.
@compute @workgroup_size(UPS_THREADS)
fn ups_list_long_segments(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if index >= ups_params.segments {
        return;
    }
    let segment = ups_segment(index, ups_count());
    if segment.len <= ups_params.short_length {
        return;
    }
    // Only segments that overlap can ask for more slots or tiles than there are.
    let slot = atomicAdd(&ups_state[UPS_SLOTS_TAKEN], 1u);
    if slot >= ups_params.slots {
        return;
    }
    let tiles = ups_div_ceil(segment.len, UPS_SWEEP_TILE);
    let first_tile = atomicAdd(&ups_state[UPS_TILES_TAKEN], tiles);
    if first_tile > ups_params.tiles - tiles {
        // Keeps the counter from wrapping round to tiles that are taken.
        atomicMin(&ups_state[UPS_TILES_TAKEN], ups_params.tiles);
        return;
    }
    ups_grow_grid(first_tile + tiles);
    let at = ups_slot_at(slot);
    atomicStore(&ups_state[at + UPS_SLOT_FIRST], segment.first);
    atomicStore(&ups_state[at + UPS_SLOT_LEN], segment.len);
    atomicStore(&ups_state[at + UPS_SLOT_FIRST_TILE], first_tile);
    for (var tile = first_tile; tile < first_tile + tiles; tile++) {
        atomicStore(&ups_state[ups_tile_slot_at(tile)], slot + 1u);
    }
}
