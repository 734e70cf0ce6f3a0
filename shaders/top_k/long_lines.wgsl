// Top-k's pick for lines with more candidates than a tile holds. One workgroup takes a whole line, which suits
// lines of moderate length, or many lines. `chunked_lines.wgsl` spreads the same steps over several workgroups, and
// `level.wgsl` has the overview.
//
// 1. A radix select (`radix_select.wgsl`) finds the *cut*: the ordinal of the candidate at the wanted rank, and how
//    many candidates with that ordinal precede it.
// 2. A top-k then passes over the candidates once more, and collects those below the cut and the first of those
//    that tie with it. The picks come out in the order of the line, and the plan sorts them if that is asked for.
// 3. A search by rank instead turns the cut's ordinal back into a key. For a zero or a NaN that may take another
//    pass over the candidates.

#import top_k/candidates
#import top_k/radix_select
#import workgroup/broadcast as ups_own_candidates: WORDS = 1u
#import workgroup/sums as ups_sides: WORDS = 1u, THREADS = UPS_THREADS
#import workgroup/vote as ups_relevant_flags: word = ups_relevant_flags

// The select counts candidates, so its sums fit one word.
const UPS_SUM_WORDS = 1u;

// ---- Reading the candidates ----

// The line that this workgroup works on.
var<private> ups_own_line: UpsLevelLine;
// The position in the line of this thread's first item in the tile that it holds.
var<private> ups_run_start: u32;

// A thread's items are consecutive, and a group is a multiple of 8 keys. So the items all lie in one group, and the
// thread looks up a single position.
const_assert 8u % UPS_ITEMS == 0u;

// Loads this thread's items of a tile of candidates, for the radix select.
fn ups_tile_ordinals(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    let place = ups_thread * UPS_ITEMS;
    let start = ups_position_in_line(ups_own_line, tile.first + min(place, tile.len - 1u));
    ups_run_start = select(ups_own_line.live, start, place < tile.len);
    var keys: array<vec2u, UPS_ITEMS>;
    var ordinals: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        keys[i] = ups_key_or_padding(ups_own_line, ups_run_start + i);
        ordinals[i] = ups_ordinal_in_line(ups_own_line, ups_run_start + i, keys[i]);
    }
    ups_flag_zeros_and_nans(tile, keys, ordinals);
    return ordinals;
}

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return 1u;
}

// Sets `ups_own_line`, and returns the line's live candidates as a uniform value. It contains barriers.
fn ups_begin_line(number: u32) -> UpsSpan {
    ups_own_line = ups_level_line(number);
    if ups_is_leader {
        ups_own_candidates_put(0u, ups_live_candidates(ups_own_line));
    }
    return UpsSpan(0u, ups_own_candidates_get()[0]);
}

// Returns the cut before any digit is known: the whole distance to the wanted rank is left.
fn ups_initial_cut() -> UpsCut {
    return UpsCut(vec2u(), vec2(ups_wanted_rank(ups_own_line), 0u));
}

// ---- Top-k: collecting the picks ----

// One scan counts two things within a tile. The low half of a word counts the candidates below the cut, and the
// high half counts those that tie with it.
const_assert UPS_TILE < 0x10000u;
const UPS_ONE_TIE = 0x10000u;

// Unpacks such a word into (below the cut, tied with the cut).
fn ups_both_counts(word: u32) -> vec2u {
    return vec2(word % UPS_ONE_TIE, word / UPS_ONE_TIE);
}

// Scans one word from each thread, and returns (the exclusive prefix sum, the total). It ends with a barrier.
fn ups_scan_words(word: u32) -> vec2u {
    var own = ups_sides_zeros();
    own[0] = word;
    let scanned = ups_sides_threads_scan(own);
    workgroupBarrier();
    return vec2(scanned.before[0], scanned.total[0]);
}

// Stores, in the order of the line, the candidates below `cut` and the first `wanted_ties` that equal it. `earlier`
// counts the line's candidates before this span, as (below the cut, tied with the cut), and the result is the same
// counts at the end of the span. `candidates` must be uniform. It contains barriers.
fn ups_collect(candidates: UpsSpan, cut: vec2u, wanted_ties: u32, earlier: vec2u) -> vec2u {
    var passed = earlier;
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        var sides: array<u32, UPS_ITEMS>;
        var own = 0u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            sides[i] = select(
                u32(ups_less64(ups_held_ordinals[i], cut)),
                UPS_ONE_TIE,
                all(ups_held_ordinals[i] == cut),
            );
            own += sides[i];
        }
        let scanned = ups_scan_words(own);
        var before = passed + ups_both_counts(scanned.x);
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if (sides[i] == 1u) | ((sides[i] == UPS_ONE_TIE) & (before.y < wanted_ties)) {
                ups_store_pick(
                    ups_own_line,
                    before.x + min(before.y, wanted_ties),
                    ups_run_start + i,
                    ups_held_ordinals[i],
                );
            }
            before += ups_both_counts(sides[i]);
        }
        passed += ups_both_counts(scanned.y);
    }
    return passed;
}

// Fills those of `slots` that a line with too few live keys leaves empty. They get the last ordinal, so that they
// stay last in the sort that may follow.
fn ups_pad_picks(slots: UpsSpan) {
    let end = min(slots.first + slots.len, ups_params.picks);
    for (var slot = max(slots.first, ups_own_line.live) + ups_thread; slot < end; slot += UPS_THREADS) {
        ups_store_pick(ups_own_line, slot, UPS_NONE, UPS_LAST_ORDINAL);
    }
}

// ---- Search by rank: recovering the key's own bits ----
//
// A search by rank returns the bits of the very key that a stable sort would put at that rank. The cut's ordinal
// usually gives those bits, but in numeric order -0 and +0 share one ordinal, and so do all the NaNs. So the
// first pass of the select flags a line that has a -0 or a NaN. Only if a flag bears on the result are the
// candidates read once more, to count off the ties up to the wanted one.

// The flags.
const UPS_SAW_NEGATIVE_ZERO = 1u;
const UPS_SAW_NAN = 2u;

// The flags that any thread of the workgroup has raised.
var<workgroup> ups_seen_flags: atomic<u32>;
// The flags that bear on the result; see `ups_flags_that_matter`.
var<workgroup> ups_relevant_flags: atomic<u32>;
// Tiles that start before this candidate are not examined for flags. It rises during the first pass, so that the
// later passes skip the work. A kernel that wants flags sets it to 0.
var<private> ups_first_unflagged: u32 = UPS_NONE;

// Clears both words of flags. A barrier must follow before any thread raises a flag.
fn ups_clear_seen_flags() {
    if ups_is_leader {
        atomicStore(&ups_seen_flags, 0u);
        atomicStore(&ups_relevant_flags, 0u);
    }
}

// Raises the flags for this thread's items of a tile. Padding may be taken for a -0, which costs only time. Padding
// is never taken for a NaN, because that test looks at the ordinal.
fn ups_flag_zeros_and_nans(tile: UpsSpan, keys: array<vec2u, UPS_ITEMS>, ordinals: array<vec2u, UPS_ITEMS>) {
    if UPS_RECOVERS_BITS && tile.first >= ups_first_unflagged {
        ups_first_unflagged = tile.first + 1u;
        var has_negative_zero = false;
        var has_nan = false;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            has_negative_zero |= all(keys[i] == UPS_SIGN);
            has_nan |= all(ordinals[i] == ups_nan_comparand());
        }
        // Raising the flags at once saves the registers that would carry them through the whole pass.
        if has_negative_zero | has_nan {
            atomicOr(
                &ups_seen_flags,
                select(0u, UPS_SAW_NEGATIVE_ZERO, has_negative_zero) | select(0u, UPS_SAW_NAN, has_nan),
            );
        }
    }
}

// Whether the result is the line's first NaN, wherever the cut lies. That is so for a quantile of a line with NaNs.
fn ups_nan_wins(flags: u32) -> bool {
    return ups_params.is_quantile != 0u && (flags & UPS_SAW_NAN) != 0u;
}

// Combines every thread's `own` flags, and returns those that keep the cut's `ordinal` from giving the result: a -0
// if the cut is zero, and a NaN if the cut is NaN or a quantile is wanted. It takes a vote, so the compiler sees
// the result as uniform, although it cannot see that of the cut. It contains barriers.
fn ups_flags_that_matter(own: u32, ordinal: vec2u) -> u32 {
    let of_zero = select(0u, UPS_SAW_NEGATIVE_ZERO, all(ordinal == ups_zero_comparand()));
    let of_nan = select(0u, UPS_SAW_NAN, all(ordinal == ups_nan_comparand()) | (ups_params.is_quantile != 0u));
    if (own & (of_zero | of_nan)) != 0u {
        atomicOr(&ups_relevant_flags, own & (of_zero | of_nan));
    }
    return ups_relevant_flags_outcome();
}

// Finds the candidate that has this ordinal after `ties` others that have it, and stores its key as the result.
// `candidates` must be uniform. It contains barriers.
fn ups_store_tied_key(candidates: UpsSpan, ordinal: vec2u, ties: u32) {
    var passed = 0u;
    for (var done = 0u; done < candidates.len; done += UPS_TILE) {
        ups_hold_tile(ups_part(candidates, done, UPS_TILE));
        var own = 0u;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            own += u32(all(ups_held_ordinals[i] == ordinal));
        }
        let scanned = ups_scan_words(own);
        var before = passed + scanned.x;
        var position = UPS_NONE;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let is_tie = all(ups_held_ordinals[i] == ordinal);
            position = select(position, ups_run_start + i, is_tie & (before == ties));
            before += u32(is_tie);
        }
        if position != UPS_NONE {
            ups_store_found_key(ups_own_line.number, ups_key_in_line(ups_own_line, position));
        }
        passed += scanned.y;
    }
}

// ---- The kernel ----

@compute @workgroup_size(UPS_THREADS)
fn ups_pick_in_line(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let candidates = ups_begin_line(ups_params.first_workgroup + group.x);
    ups_pad_picks(UpsSpan(0u, ups_params.picks));
    if candidates.len == 0u {
        return;
    }
    if UPS_RECOVERS_BITS {
        ups_first_unflagged = 0u;
        ups_clear_seen_flags();
    }
    ups_clear_digits();
    // Step 1: find the cut.
    let cut = ups_finish_cut(candidates, ups_initial_cut(), UPS_BITS);
    if UPS_RECOVERS_BITS {
        // Step 3, where the ordinal may not tell the key's bits.
        let flags = ups_flags_that_matter(atomicLoad(&ups_seen_flags), cut.ordinal);
        let nan_wins = ups_nan_wins(flags);
        if flags != 0u {
            ups_store_tied_key(
                candidates,
                select(cut.ordinal, ups_nan_comparand(), nan_wins),
                select(cut.rest.x, 0u, nan_wins),
            );
        } else if ups_is_leader {
            ups_store_found_key(ups_own_line.number, ups_key_with(cut.ordinal));
        }
    } else if ups_params.picked_at != UPS_NONE {
        // Step 2. The candidate at the wanted rank is itself a tie, after `rest` others.
        _ = ups_collect(candidates, cut.ordinal, cut.rest.x + 1u, vec2u());
    } else if ups_is_leader {
        // Step 3, where the ordinal tells the key's bits.
        ups_store_found_key(ups_own_line.number, ups_key_with(cut.ordinal));
    }
}
