// Goes through a line's candidates in their order, and keeps those below a cut and its first ties.

#needs ups_own_line, ups_run_start
#import top_k/candidates
#import top_k/select
#import workgroup/sums as ups_sides: WORDS = 1u, THREADS = UPS_THREADS

// Within a tile, a word holds two counts.
const_assert UPS_TILE < 0x10000u;
const UPS_ONE_TIE = 0x10000u;

fn ups_both_counts(word: u32) -> vec2u {
    return vec2(word % UPS_ONE_TIE, word / UPS_ONE_TIE);
}

// The sums of a word from each thread: before this one, and of all. It ends with a barrier.
fn ups_scan_words(word: u32) -> vec2u {
    var own = ups_sides_zeros();
    own[0] = word;
    let scanned = ups_sides_threads_scan(own);
    workgroupBarrier();
    return vec2(scanned.before[0], scanned.total[0]);
}

// It takes and returns how many have been below the cut, and how many have tied with it. `candidates` is
// uniform. It holds barriers.
fn ups_collect(candidates: UpsSpan, cut: vec2u, wanted_ties: u32, earlier: vec2u) -> vec2u {
    var passed = earlier;
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        var sides: array<u32, UPS_ITEMS>;
        var own = 0u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            sides[i] = select(u32(ups_less64(ups_held_ordinals[i], cut)), UPS_ONE_TIE, all(ups_held_ordinals[i] == cut));
            own += sides[i];
        }
        let scanned = ups_scan_words(own);
        var before = passed + ups_both_counts(scanned.x);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if (sides[i] == 1u) | ((sides[i] == UPS_ONE_TIE) & (before.y < wanted_ties)) {
                ups_keep_pick(ups_own_line, before.x + min(before.y, wanted_ties), ups_run_start + i, ups_held_ordinals[i]);
            }
            before += ups_both_counts(sides[i]);
        }
        passed += ups_both_counts(scanned.y);
    }
    return passed;
}
