// Token sampling from short rows. A team of threads (`team.wgsl`) sorts the ordinals of a row, and takes the prefix
// sums of their masses. The thread whose items cover a distance then finds the token there by itself. `draw.wgsl` has
// the overview, and numbers the steps.

#import top_k/sample/draw
#import top_k/team

// The token that lies at some distance.
struct UpsFound {
    // Whether the token is among this thread's items. If not, the other fields are zero.
    is_own: bool,
    rank: u32,
    mass: u32,
    // How far into the token the distance lies.
    rest: u32,
}

// Looks for `distance` among this thread's `masses`, which follow a mass of `before`.
fn ups_token_at(distance: vec2u, masses: array<u32, UPS_ITEMS>, before: vec2u) -> UpsFound {
    var found: UpsFound;
    // Past the token that holds the distance, the subtraction wraps around to a huge number.
    var rest = ups_sub64(distance, before);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if (rest.y == 0u) & (rest.x < masses[i]) {
            found = UpsFound(true, ups_team_place(i), masses[i], rest.x);
        }
        rest = ups_sub64(rest, vec2(masses[i], 0u));
    }
    return found;
}

// Steps 2 to 4: returns the drawn token's rank in the sorted row. It contains barriers.
fn ups_drawn_rank(row: u32, sorted: UpsItems, size: u32) -> u32 {
    var masses: array<u32, UPS_ITEMS>;
    var own = vec2u();
    var own_likely = vec2u();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // For a top-k of 0 the subtraction wraps around, and so keeps every token.
        masses[i] = select(0u, ups_mass(sorted[i].x), ups_team_place(i) <= ups_draw.top_k - 1u);
        own = ups_add64(own, vec2(masses[i], 0u));
        own_likely = ups_add64(own_likely, vec2(select(0u, masses[i], ups_is_likely(sorted[i].x)), 0u));
    }
    let by_top_k = ups_team_scan(own, size);
    let by_min_p = ups_team_scan(own_likely, size).total;

    // Only one member has a result that is not zero, so a sum hands it to the others.
    var nucleus = vec2u();
    if ups_has_top_p(ups_draw) {
        let last = ups_token_at(ups_nucleus_end(by_top_k.total), masses, by_top_k.before);
        nucleus = select(vec2u(), ups_nucleus_mass(by_top_k.total, last.mass, last.rest), last.is_own);
    }
    let by_top_p = select(by_top_k.total, ups_team_scan(nucleus, size).total, ups_has_top_p(ups_draw));

    let drawn = ups_token_at(ups_drawn_distance(row, by_top_p, by_min_p), masses, by_top_k.before);
    return ups_team_scan(vec2(drawn.rank, 0u), size).total.x;
}

// Step 5: returns the index of the token that a stable sort puts at `rank` if this thread holds it, and otherwise
// UPS_NONE. The sorted row must be staged. It contains barriers.
fn ups_token_of_rank(rank: u32, ordinals: UpsItems, size: u32) -> u32 {
    let drawn = ups_staged(rank);
    let sides = ups_team_sides(ordinals, drawn, size);
    var next_rank = sides.total.x + sides.before.y;
    var token = UPS_NONE;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let is_tie = ordinals[i].x == drawn.x;
        token = select(token, ups_team_place(i), is_tie & (next_rank == rank));
        next_rank += u32(is_tie);
    }
    return token;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_draw_from_short_rows(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let size = ups_team_size(ups_params.row_length);
    ups_join_team(ups_params.first_workgroup + group.x, size, ups_params.rows);
    let has_row = ups_team.line != UPS_NONE;
    let row = select(0u, ups_team.line, has_row);
    let live = ups_begin_row(row) * u32(has_row);
    var token = UPS_NONE;
    var can_draw = false;
    if ups_any_team_is_live(live) {
        var ordinals: UpsItems;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let ordinal = ups_token_ordinal(min(ups_team_place(i), ups_params.row_length - 1u), i);
            ordinals[i] = select(UPS_LAST_ORDINAL, ordinal, ups_team_place(i) < live);
        }
        let sorted = ups_team_sort(ordinals, live, size);
        ups_stage_items(sorted);
        workgroupBarrier();
        ups_draw = ups_read_draw(row, live, ups_staged(0u).x);
        can_draw = ups_draw.best != UPS_NONE;
        let rank = ups_drawn_rank(row, sorted, size);
        token = ups_token_of_rank(select(0u, min(rank, live - 1u), can_draw), ordinals, size);
    }
    if has_row && select(ups_team.member == 0u, token != UPS_NONE, can_draw) {
        ups_tokens[ups_params.tokens_at + row] = select(UPS_NONE, token, can_draw);
    }
}
