// The two-pass scan ("reduce, then scan"), in which no workgroup waits for another:
//
//   1. `ups_reduce_tiles` writes the total of each tile to the array of partials.
//   2. The partials are scanned, as a smaller scan of its own. That gives each tile its seed: the
//      combination of everything before that tile.
//   3. `ups_scan_tiles` scans each tile, starting from its seed.
//
// A scan takes this way when single_pass.wgsl cannot serve it, for example when the input is larger than a binding.
// An input of one tile needs only step 3. A reduction to one total repeats step 1 until one tile is left.

#import scan/partials
#import scan/tile

// The entry point that is being compiled.
#choice scan_kernel: single_pass, reduce_tiles, scan_tiles

#if scan_kernel == reduce_tiles
// ---- Step 1 ----

// Whether the operator lets a tile's items be combined in any order.
#choice tile_total_order: any_order, in_order

#if tile_total_order == any_order
// The items stay striped as they were loaded, which spares them the trip through workgroup memory.
#import workgroup/reduce as ups_whole: Item = UpsItem, WORDS = UPS_ITEM_WORDS, ITEMS = UPS_ITEMS,
    identity = ups_identity, combine = ups_combine

fn ups_total_of_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    return ups_whole_reduce(held);
}
#else
fn ups_total_of_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    return ups_scan_tile(held);
}
#endif

@compute @workgroup_size(UPS_THREADS)
fn ups_reduce_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let tile = ups_params.first_workgroup + group.x;
    var held: array<UpsHeld, UPS_ITEMS>;
    ups_load_tile(&held, ups_tile_span(tile, ups_count()));
    let total = ups_total_of_tile(&held);
    if ups_params.partials_at == UPS_NONE {
        // This is the only tile, so its total is the result.
        ups_store_total(ups_combine(ups_initial(), total));
    } else if ups_is_leader {
        ups_store_partial(tile, total);
    }
}

#else
// ---- Step 3 ----

// Whether this kernel also does step 1, in the dispatch whose `is_second` is zero. A compaction, a reduction by key
// and a scan with a map need that: two compiled copies of a caller's function could round differently, and an
// element would then be counted one way and stored another.
override UPS_IS_BOTH_PASSES: bool;

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let is_first_pass = UPS_IS_BOTH_PASSES && ups_params.is_second == 0u;
    // The second pass starts with the last live tile, because the tiles that were reduced last are still in the cache.
    let workgroup = ups_params.first_workgroup + group.x;
    let live_tiles = min(ups_div_ceil(ups_count() - min(ups_count(), ups_params.first), UPS_TILE), ups_params.chunks);
    let tile = select(live_tiles - 1u - workgroup, workgroup, is_first_pass | (workgroup >= live_tiles));
    let span = ups_tile_span(tile, ups_count());
    let seed = ups_seed(tile);
    var held: array<UpsHeld, UPS_ITEMS>;
    ups_load_tile(&held, span);
    let total = ups_scan_tile(&held);
    if !is_first_pass {
        // Rust binds the total only for an input of one tile. Otherwise step 2 has written it.
        ups_store_total(ups_combine(seed, total));
        ups_store_tile(&held, span, seed);
    } else if ups_is_leader {
        ups_store_partial(tile, total);
    }
}
#endif
