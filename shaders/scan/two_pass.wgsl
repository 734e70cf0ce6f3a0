// Reduce-then-scan, in which no workgroup looks at another. It serves reductions, scans in place,
// inputs of one tile, and inputs past one binding or one dispatch.

override UPS_COMMUTES: bool = false;

@compute @workgroup_size(UPS_THREADS)
fn ups_reduce_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let tile = ups_params.first_workgroup + group.x;
    ups_load_tile(ups_span(tile, ups_count()));
    var total = ups_identity();
    if UPS_COMMUTES {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            total = ups_combine(total, ups_items[i]);
        }
        total = ups_workgroup_scan(total).total;
    } else {
        total = ups_scan_tile();
    }
    if ups_params.partials_at == UPS_NONE {
        ups_store_total(ups_combine(ups_initial(), total));
    } else if ups_is_leader {
        ups_store_partial(tile, total);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    // Last tile first: the tiles that were reduced last are still in the cache.
    let tile = ups_params.chunks - 1u - ups_params.first_workgroup - group.x;
    let span = ups_span(tile, ups_count());
    let seed = ups_seed(tile);
    ups_load_tile(span);
    ups_store_total(ups_combine(seed, ups_scan_tile()));
    ups_store_tile(span, seed);
}
