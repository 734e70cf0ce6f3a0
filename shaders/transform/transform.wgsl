// Applies a caller's function to each element of some input columns, and writes its results to output columns. For each
// tile:
//
//   1. `ups_load_inputs` loads every input into registers. All the loads are started before any is used.
//   2. The function is called for each of the thread's elements, from registers to registers.
//   3. `ups_store_outputs` stores every output.
//
// So the accesses coalesce whatever the types are, and an output may be one of the inputs. The number of columns is up
// to the caller. Rust therefore makes a copy of packed_input.wgsl, view_input.wgsl or output.wgsl for each, and
// generates the functions that call those copies.
//
// An input that is larger than a binding takes several dispatches. Indices count from the first element that this
// dispatch binds, which is element `first` of the whole, and the dispatch binds `len` of them.

// With a count on the GPU, the grid has at most `workgroups` workgroups, which take the live tiles in turns.
#choice transform_count: fixed, on_gpu

#needs ups_load_inputs, ups_store_outputs
// fn(i: u32, index: u32): calls the caller's function on this thread's i-th element, and puts its results.
#needs ups_user_call
#import core/parameters
#import transform/tile

fn ups_transform_tile(tile: u32, len: u32) {
    let span = ups_part(UpsSpan(0u, len), tile * UPS_TILE, UPS_TILE);
    ups_load_inputs(span);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_user_call(i, ups_params.first + ups_grouped_index(span, i));
    }
    ups_store_outputs(span);
}

#if transform_count == on_gpu
#import core/count
#import workgroup/broadcast as ups_live: WORDS = 1u
#endif

@compute @workgroup_size(UPS_THREADS)
fn ups_transform(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    #if transform_count == fixed
    ups_transform_tile(ups_params.first_workgroup + group.x, ups_params.len);
    #else
    if ups_thread == 0u {
        ups_live_put(0u, ups_part(UpsSpan(0u, ups_count()), ups_params.first, ups_params.len).len);
    }
    let len = ups_live_get()[0];
    let tiles = ups_div_ceil(len, UPS_TILE);
    for (var tile = ups_params.first_workgroup + group.x; tile < tiles; tile += ups_params.workgroups) {
        ups_transform_tile(tile, len);
    }
    #endif
}
