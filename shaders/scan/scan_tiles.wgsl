// The second half of reduce-then-scan. It serves inputs of one tile, and those that a single pass
// cannot take. For a compaction it is the first half too, so that the same code judges each element
// both times: two copies of a predicate could round differently.

#needs UpsHeld
#import scan/partials
#import scan/tiles/*

override UPS_IS_BOTH_HALVES: bool;

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let is_first_half = UPS_IS_BOTH_HALVES && ups_params.is_second == 0u;
    // The second half starts with the last tile: those that were reduced last are still in the cache.
    let turn = ups_params.first_workgroup + group.x;
    let tile = select(ups_params.chunks - 1u - turn, turn, is_first_half);
    let span = ups_tile_span(tile, ups_count());
    let seed = ups_seed(tile);
    var held: array<UpsHeld, UPS_ITEMS>;
    ups_load_tile(&held, span);
    let total = ups_scan_tile(&held);
    if !is_first_half {
        ups_store_total(ups_combine(seed, total));
        ups_store_tile(&held, span, seed);
    } else if ups_is_leader {
        ups_store_partial(tile, total);
    }
}
