// The radix select as token sampling uses it, for `long_rows.wgsl` and the files in `candidates`.

#import top_k/radix_select
#import top_k/sample/row

// A sum of masses needs 64 bits.
const UPS_SUM_WORDS = 2u;

// One of the tokens that have the same ordinal: the one that comes after `earlier` others `among` some of the tokens.
struct UpsTie {
    ordinal: u32,
    earlier: u32,
    among: UpsSpan,
}

// Whether the radix select weighs tokens by their mass. Until this is set, it counts them.
var<private> ups_selects_by_mass: bool;

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return select(1u, ups_mass(ordinal.x), ups_selects_by_mass);
}

// Returns the bin of the scanned histogram that holds `distance` in `ordinal.x`, and the distance that is left. It ends
// with a barrier.
fn ups_bin_with(distance: vec2u, sums: UpsDigitScan) -> UpsCut {
    return ups_narrow_cut(UpsCut(vec2u(), distance), UPS_SELECT_BITS, sums);
}

// Narrows a tie down to a run of `length` tokens. The histogram must count the ties in each such run, and is left
// clear. It contains barriers.
fn ups_narrow_tie(tie: UpsTie, length: u32) -> UpsTie {
    let run = ups_bin_with(vec2(tie.earlier, 0u), ups_scan_digit_sums());
    return UpsTie(tie.ordinal, run.rest.x, ups_part(tie.among, run.ordinal.x * length, length));
}

// Adds up two masses from every thread. It borrows the first two bins of the select's histogram, and leaves the
// histogram clear. It contains barriers.
fn ups_workgroup_masses(own: array<vec2u, 2>) -> array<vec2u, 2> {
    for (var i = 0u; i < 2u; i++) { // unroll
        if !ups_is_zero(own[i]) {
            ups_add_to_digit(i, own[i]);
        }
    }
    workgroupBarrier();
    let masses = array(ups_digit_sum(0u), ups_digit_sum(1u));
    workgroupBarrier();
    ups_clear_digits();
    return masses;
}

// Returns this thread's share of two masses of the candidates: of those below the ordinal `top_k`, and of those that
// min-p keeps.
fn ups_own_kept_masses(candidates: UpsSpan, top_k: u32) -> array<vec2u, 2> {
    var by_top_k = vec2u();
    var by_min_p = vec2u();
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let ordinal = ups_held_ordinals[i].x;
            let mass = ups_mass(ordinal);
            by_top_k = ups_add64(by_top_k, vec2(select(0u, mass, ordinal < top_k), 0u));
            by_min_p = ups_add64(by_min_p, vec2(select(0u, mass, ups_is_likely(ordinal)), 0u));
        }
    }
    return array(by_top_k, by_min_p);
}

// Returns the range of the candidates' ordinals that may be drawn. The result is uniform. It contains barriers.
fn ups_range_of_candidates(candidates: UpsSpan) -> vec2u {
    var own = UPS_EMPTY_RANGE;
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        own = ups_join_ranges(own, ups_drawable_range(ups_held_ordinals));
    }
    return ups_workgroup_range(own);
}
