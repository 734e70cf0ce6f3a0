// Goes through the candidates in their order, and calls `ups_reach(candidate, ordinal, before, is_tie)` for
// those up to the cut's ordinal. `before` counts the earlier ones that are below it, and that tie with it.

#needs ups_reach
#import top_k/select
#import workgroup/load as ups_run: Item = vec2u, ITEMS = UPS_ITEMS, place = ups_place_in_run, read = ups_candidate_ordinal

fn ups_place_in_run(i: u32) -> u32 {
    return ups_thread * UPS_ITEMS + i;
}

// Takes and returns such counts. `candidates` is uniform. It holds barriers.
fn ups_collect(candidates: UpsSpan, cut: vec2u, earlier: vec2u) -> vec2u {
    var passed = earlier;
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        let tile = ups_part(candidates, done, UPS_TILE);
        var ordinals: array<vec2u, UPS_ITEMS>;
        ups_run_load(&ordinals, tile);
        var sides: array<vec2u, UPS_ITEMS>;
        var own = vec2u();
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            sides[i] = vec2u(vec2(ups_less64(ordinals[i], cut), all(ordinals[i] == cut)) & vec2(ups_place_in_run(i) < tile.len));
            own += sides[i];
        }
        let scanned = ups_scan_sums(own);
        var before = passed + scanned.before;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if !ups_is_zero(sides[i]) {
                ups_reach(tile.first + ups_place_in_run(i), ordinals[i], before, sides[i].y != 0u);
            }
            before += sides[i];
        }
        passed += scanned.total;
        workgroupBarrier();
    }
    return passed;
}
