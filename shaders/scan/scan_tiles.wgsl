// The second half of reduce-then-scan. It serves inputs of one tile, and those that a single pass
// cannot take.

#import scan/partials
#import scan/tile

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    // Last tile first: the tiles that were reduced last are still in the cache.
    let tile = ups_params.chunks - 1u - ups_params.first_workgroup - group.x;
    let span = ups_tile_span(tile, ups_count());
    let seed = ups_seed(tile);
    var held: array<UpsValue, UPS_ITEMS>;
    ups_load_tile(&held, span);
    ups_store_total(ups_combine(seed, ups_scan_tile(&held)));
    ups_store_tile(&held, span, seed);
}
