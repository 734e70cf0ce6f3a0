// Token sampling from long rows, without sorting them. One workgroup draws a token from one row. `radix_select.wgsl`
// finds what lies at a given distance along the tokens, which it calls a *cut*: by count for top-k, and by mass for
// top-p and the draw. `draw.wgsl` has the overview, and numbers the steps.
//
// Every select starts from a *first histogram*, which is the same for all distances, and goes on among *candidates*.
// The file that Rust chooses from `candidates` says what those are, by declaring:
//
//   ups_row_range            the range of the row's ordinals that may be drawn
//   ups_sum_first_histogram  fills the select's histogram, which must be clear, with the first histogram
//   ups_find_cut             the cut at a distance, given the scanned first histogram
//   ups_kept_masses          the mass of the tokens below the ordinal of top-k's cut, and the mass that min-p keeps
//   ups_ties_around          narrows a tie down to a part of the row, if that is cheap

#needs ups_row_range, ups_sum_first_histogram, ups_find_cut, ups_kept_masses, ups_ties_around
#import top_k/sample/select
#import top_k/sample/candidates/*

// Divides the rest of a cut by mass among the tokens that tie with the cut. Returns in x how many whole tokens precede
// the cut, and in y the mass left over.
fn ups_ties_before(cut: UpsCut) -> vec2u {
    let mass = max(ups_mass(cut.ordinal.x), 1u);
    // A row has at most 2^20 tokens, so the quotient of two floats is within 1 of the true one.
    let estimate = u32((f32(cut.rest.y) * 4294967296.0 + f32(cut.rest.x)) / f32(mass));
    var ties = max(estimate, 1u) - 1u;
    var rest = ups_sub64(cut.rest, ups_mul_words(ties, mass));
    for (var step = 0u; step < 2u; step++) { // unroll
        if !ups_less64(rest, vec2(mass, 0u)) {
            rest = ups_sub64(rest, vec2(mass, 0u));
            ties++;
        }
    }
    return vec2(ties, rest.x);
}

// Steps 2 to 4: applies the filters, and returns the cut at the random fraction of the mass that they keep.
fn ups_drawn_cut(row: u32, draw: UpsDraw) -> UpsCut {
    let has_top_k = draw.top_k > 0u && draw.top_k < draw.live;
    var top_k = UpsCut(UPS_LAST_ORDINAL, vec2u());
    if has_top_k {
        ups_sum_first_histogram(row, draw.live);
        top_k = ups_find_cut(row, draw.live, ups_scan_digit_sums(), vec2(draw.top_k - 1u, 0u));
    }
    ups_selects_by_mass = true;
    ups_sum_first_histogram(row, draw.live);
    let first = ups_scan_digit_sums();
    var by_top_k = first.total;
    var by_min_p = first.total;
    if has_top_k || draw.min_p > 0u {
        let kept = ups_kept_masses(row, draw.live, top_k.ordinal.x);
        // Of the tokens that tie with its cut, top-k keeps `rest + 1`.
        let of_ties = ups_mul_words(top_k.rest.x + 1u, ups_mass(top_k.ordinal.x));
        by_top_k = select(by_top_k, ups_add64(kept[0], of_ties), has_top_k);
        by_min_p = select(by_min_p, kept[1], draw.min_p > 0u);
    }
    var by_top_p = by_top_k;
    if ups_has_top_p(draw) {
        let last = ups_find_cut(row, draw.live, first, ups_nucleus_end(by_top_k));
        by_top_p = ups_nucleus_mass(by_top_k, ups_mass(last.ordinal.x), ups_ties_before(last).y);
    }
    return ups_find_cut(row, draw.live, first, ups_drawn_distance(row, by_top_p, by_min_p));
}

// Step 5: returns the index of a tie. That is one more radix select, over the indices of the tied tokens. An index has
// two digits, which limits the length of a row.
fn ups_index_of(wanted: UpsTie) -> u32 {
    var tie = wanted;
    for (var digit = 0u; digit < 2u; digit++) {
        let shift = (1u - digit) * UPS_SELECT_BITS;
        for (var done = 0u; done < tie.among.len; done += UPS_TILE) {
            let ordinals = ups_load_tokens(ups_part(tie.among, done, UPS_TILE));
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                if (ordinals[i].x == tie.ordinal) & (done + ups_striped(i) < tie.among.len) {
                    ups_add_to_digit((done + ups_striped(i)) >> shift, vec2(1u, 0u));
                }
            }
        }
        tie = ups_narrow_tie(tie, 1u << shift);
    }
    return tie.among.first;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_draw_from_long_row(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let row = ups_params.first_workgroup + group.x;
    let live = ups_begin_row(row);
    ups_clear_digits();
    let draw = ups_share_draw(ups_read_draw(row, live, ups_row_range(row, live).x));
    var token = UPS_NONE;
    if draw.best != UPS_NONE {
        // A greedy draw takes the first of the likeliest tokens.
        var tie = UpsTie(draw.best, 0u, UpsSpan(0u, draw.live));
        if draw.top_k != 1u {
            let cut = ups_drawn_cut(row, draw);
            tie = UpsTie(cut.ordinal.x, ups_ties_before(cut).x, tie.among);
        }
        token = ups_index_of(ups_ties_around(row, draw, tie));
    }
    if ups_is_leader {
        ups_tokens[ups_params.tokens_at + row] = token;
    }
}
