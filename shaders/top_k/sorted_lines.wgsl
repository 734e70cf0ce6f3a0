// Top-k's pick for short lines, which a team of threads sorts (`team.wgsl`). `level.wgsl` has the overview.
//
// 1. Each team loads the candidates of one line, and sorts their ordinals.
// 2. A top-k reads the *cut*, the ordinal of its last pick, from the sorted line. It then collects the candidates below
//    the cut and the first of those that tie with it. The picks come out in the order of the line, and the plan sorts
//    them if that is asked for.
// 3. A search by rank turns the sorted ordinals back into keys, and reads off any number of ranks.

#import top_k/candidates
#import top_k/team
#import workgroup/vote as ups_ambiguous: word = ups_has_ambiguous_keys

// Whether the workgroup holds a key that its ordinal does not give back: a -0 or a NaN, in numeric order.
var<workgroup> ups_has_ambiguous_keys: atomic<u32>;

// Returns the position in the line of this thread's i-th candidate. For padding it is past the live keys. A group is a
// multiple of 8 keys, so 8 consecutive items share one look-up.
fn ups_own_position(line: UpsLevelLine, i: u32) -> u32 {
    let first = ups_team_place(i - i % 8u);
    let start = ups_position_in_line(line, min(first, ups_params.candidates - 1u));
    return select(line.live, start, first < ups_live_candidates(line)) + i % 8u;
}

// Step 2. Padding has the last ordinal and comes last, so it fills the slots that a line has too few live keys for.
fn ups_collect_sorted(line: UpsLevelLine, ordinals: UpsItems, sorted: UpsItems, size: u32) {
    ups_stage_items(sorted);
    workgroupBarrier();
    let cut = ups_staged(select(0u, ups_params.picks - 1u, ups_team.line != UPS_NONE));
    let sides = ups_team_sides(ordinals, cut, size);
    let wanted_ties = ups_params.picks - sides.total.x;
    var before = sides.before;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let side = ups_side_of(ordinals[i], cut);
        if (line.live > 0u) & ((side.x != 0u) | ((side.y != 0u) & (before.y < wanted_ties))) {
            ups_store_pick(line, before.x + min(before.y, wanted_ties), ups_own_position(line, i), ordinals[i]);
        }
        before += side;
    }
}

// Stages the keys that have the ordinal `tied` with their own bits, where a stable sort would put them. Returns how
// many of the line's keys lie below them in x, and how many they are in y. It contains barriers.
fn ups_stage_tied_keys(line: UpsLevelLine, ordinals: UpsItems, tied: vec2u, size: u32) -> vec2u {
    let sides = ups_team_sides(ordinals, tied, size);
    var rank = sides.total.x + sides.before.y;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if all(ordinals[i] == tied) {
            ups_stage_item(rank / UPS_ITEMS, rank % UPS_ITEMS, ups_key_or_padding(line, ups_own_position(line, i)));
            rank++;
        }
    }
    return sides.total;
}

// Step 3.
fn ups_read_off_ranks(line: UpsLevelLine, ordinals: UpsItems, sorted: UpsItems, size: u32) {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_item(ups_team.member, i, ups_key_with(sorted[i]));
    }
    // The rank of the line's first NaN, and the number of its NaNs.
    var nans = vec2u();
    if UPS_RECOVERS_BITS && ups_ambiguous_outcome() != 0u {
        _ = ups_stage_tied_keys(line, ordinals, ups_zero_comparand(), size);
        nans = ups_stage_tied_keys(line, ordinals, ups_nan_comparand(), size);
    }
    workgroupBarrier();
    if line.live > 0u {
        for (var slot = ups_team.member; slot < ups_params.picks; slot += size) {
            // A quantile of a line with NaNs is the line's first NaN.
            let rank = select(ups_rank_in_slot(line, slot), nans.x, ups_params.is_quantile != 0u && nans.y > 0u);
            let key = ups_staged(min(rank, ups_params.candidates - 1u));
            ups_store_found_key(line.number * ups_params.picks + slot, key);
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_pick_in_sorted_lines(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let size = ups_team_size(ups_params.candidates);
    ups_join_team(ups_params.first_workgroup + group.x, size, ups_params.outer * ups_inner());
    var line = ups_level_line(select(0u, ups_team.line, ups_team.line != UPS_NONE));
    line.live *= u32(ups_team.line != UPS_NONE);
    if UPS_RECOVERS_BITS && ups_is_leader {
        atomicStore(&ups_has_ambiguous_keys, 0u);
    }
    if !ups_any_team_is_live(line.live) {
        return;
    }
    // Step 1. Padding may be taken for a -0, which costs only time.
    var ordinals: UpsItems;
    var has_ambiguous_key = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = ups_own_position(line, i);
        let key = ups_key_or_padding(line, position);
        ordinals[i] = ups_ordinal_in_line(line, position, key);
        has_ambiguous_key |= all(key == UPS_SIGN) | all(ordinals[i] == ups_nan_comparand());
    }
    if UPS_RECOVERS_BITS && has_ambiguous_key {
        atomicStore(&ups_has_ambiguous_keys, 1u);
    }
    let sorted = ups_team_sort(ordinals, ups_live_candidates(line), size);
    if UPS_FINDS_KEY {
        ups_read_off_ranks(line, ordinals, sorted, size);
    } else {
        ups_collect_sorted(line, ordinals, sorted, size);
    }
}
