// The first half of reduce-then-scan, in which no workgroup looks at another, and all of a reduction.

#import scan/partials
#import scan/total/*

@compute @workgroup_size(UPS_THREADS)
fn ups_reduce_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let tile = ups_params.first_workgroup + group.x;
    var held: array<UpsHeld, UPS_ITEMS>;
    ups_load_tile(&held, ups_tile_span(tile, ups_count()));
    let total = ups_total_of_tile(&held);
    if ups_params.partials_at == UPS_NONE {
        ups_store_total(ups_combine(ups_initial(), total));
    } else if ups_is_leader {
        ups_store_partial(tile, total);
    }
}
