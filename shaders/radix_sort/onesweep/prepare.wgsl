// The two small kernels that get Onesweep's state ready for a run.

#needs UPS_THREADS, UPS_ITEMS
#import device/grid
#import radix_sort/onesweep/state

// Returns the number of tiles that hold live elements. A whole input counts as one row. The caller's segments have
// no row length, and `ups_list_long_segments` adds their tiles to the grid.
fn ups_live_tiles() -> u32 {
    if ups_params.row_length == 0u {
        return 0u;
    }
    let full_rows = ups_long_count() / ups_params.row_length;
    return full_rows * ups_tiles_per_row() + ups_div_ceil(ups_long_count() % ups_params.row_length, UPS_PASS_TILE);
}

// Zeroes the state, and sets the grid of the later dispatches in case they are indirect.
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

// Each thread looks at one of the caller's segments. If that is too long for the local sort, the thread gives it an
// entry in the state and a run of tiles. The order in which segments get those does not affect the result.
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
    // The plan has room for any disjoint segments. Overlapping ones may ask for more, and are then left unsorted.
    let entry = atomicAdd(&ups_state[UPS_ENTRIES_TAKEN], 1u);
    if entry >= ups_params.entries {
        return;
    }
    let tiles = ups_div_ceil(segment.len, UPS_PASS_TILE);
    let first_tile = atomicAdd(&ups_state[UPS_TILES_TAKEN], tiles);
    if first_tile > ups_params.tiles - tiles {
        // Pull the counter back, so that it cannot wrap round to tiles that are taken.
        atomicMin(&ups_state[UPS_TILES_TAKEN], ups_params.tiles);
        return;
    }
    ups_grow_grid(first_tile + tiles);
    let at = ups_entry_at(entry);
    atomicStore(&ups_state[at + UPS_ENTRY_FIRST], segment.first);
    atomicStore(&ups_state[at + UPS_ENTRY_LEN], segment.len);
    atomicStore(&ups_state[at + UPS_ENTRY_FIRST_TILE], first_tile);
    for (var tile = first_tile; tile < first_tile + tiles; tile++) {
        atomicStore(&ups_state[ups_entry_of_tile_at(tile)], entry + 1u);
    }
}
