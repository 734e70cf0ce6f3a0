// Picks in lines of any length by radix select. Either a workgroup does all for its line, or the line is
// cut into chunks and each step is a dispatch:
//
//   for each digit   ups_weigh_chunk, ups_narrow_line
//   for positions    ups_collect_chunk, first to count and then to keep

#import top_k/collect
#import top_k/own_bits
#import top_k/select
#import workgroup/broadcast/* as ups_own_candidates: WORDS = 1u
#import workgroup/broadcast/* as ups_tie_place: WORDS = 2u

const UPS_SUM_WORDS = 1u;

// For each line, the sums of a digit's values and the cut. For each chunk, its counts in `collect.wgsl`
// or, for `own_bits.wgsl`, its ties with a cut at zero or NaN, and its sightings.
@group(0) @binding(6) var<storage, read_write> ups_line_sums: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> ups_line_cuts: array<vec4u>;
@group(0) @binding(8) var<storage, read_write> ups_chunk_counts: array<vec2u>;

var<private> ups_own_line: UpsLevelLine;
// The position in the line of this thread's items in the tile that it holds.
var<private> ups_run_start: u32;

// A thread's items are consecutive, and so lie in one group.
const_assert 8u % UPS_ITEMS == 0u;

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
    ups_watch_tile(tile, keys, ordinals);
    return ordinals;
}

fn ups_candidate_weight(ordinal: vec2u) -> u32 {
    return 1u;
}

// Its live candidates, as a uniform value.
fn ups_open_line(number: u32) -> UpsSpan {
    ups_own_line = ups_level_line(number);
    if ups_is_leader {
        ups_own_candidates_put(0u, ups_live_candidates(ups_own_line));
    }
    return UpsSpan(0u, ups_own_candidates_get()[0]);
}

// The same for a chunk.
fn ups_open_chunk(chunk: u32) -> UpsSpan {
    let candidates = ups_open_line(chunk / ups_params.chunks);
    return ups_part(candidates, chunk % ups_params.chunks * ups_params.chunk, ups_params.chunk);
}

fn ups_fresh_cut() -> UpsCut {
    return UpsCut(vec2u(), vec2(ups_wanted_rank(ups_own_line), 0u));
}

// A sort follows, in which the slots that a short line leaves empty must stay last.
fn ups_pad_picks(slots: UpsSpan) {
    let end = min(slots.first + slots.len, ups_params.picks);
    for (var slot = max(slots.first, ups_own_line.live) + ups_thread; slot < end; slot += UPS_THREADS) {
        ups_keep_pick(ups_own_line, slot, UPS_NONE, UPS_LAST_ORDINAL);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_pick_in_line(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let candidates = ups_open_line(ups_params.first_workgroup + group.x);
    ups_pad_picks(UpsSpan(0u, ups_params.picks));
    if candidates.len == 0u {
        return;
    }
    if UPS_RECOVERS_BITS {
        ups_unwatched = 0u;
        ups_clear_sightings();
    }
    ups_clear_digits();
    let cut = ups_finish_cut(candidates, ups_fresh_cut(), UPS_BITS);
    if UPS_RECOVERS_BITS {
        let sightings = ups_sightings_that_matter(atomicLoad(&ups_sighted), cut.ordinal);
        let nan_wins = ups_nan_wins(sightings);
        if sightings != 0u {
            ups_keep_tie(candidates, select(cut.ordinal, ups_nan_comparand(), nan_wins), select(cut.rest.x, 0u, nan_wins));
        } else if ups_is_leader {
            ups_keep_key(ups_own_line, ups_key_with(cut.ordinal));
        }
    } else if ups_params.picked_at != UPS_NONE {
        _ = ups_collect(candidates, cut.ordinal, cut.rest.x + 1u, vec2u());
    } else if ups_is_leader {
        ups_keep_key(ups_own_line, ups_key_with(cut.ordinal));
    }
}

fn ups_cut_so_far() -> UpsCut {
    if ups_params.above == UPS_BITS {
        return ups_fresh_cut();
    }
    let cut = ups_line_cuts[ups_own_line.number];
    return UpsCut(cut.xy & UPS_MASK, cut.zw);
}

fn ups_is_last_digit() -> bool {
    return ups_digit_start(ups_params.above) == 0u;
}

// The first digit leaves a chunk's sightings. The last digit's sums hold how many of its keys tie with the
// cut if that turns out to be a zero or a NaN, since the prefix tells which of the two it could be.
fn ups_note_chunk(chunk: u32, prefix: vec2u) {
    if ups_params.above == UPS_BITS {
        ups_chunk_counts[chunk].y = atomicLoad(&ups_sighted);
    } else if ups_is_last_digit() {
        let digit = ups_low_bits(ups_params.above);
        let may_be_zero = all((ups_zero_comparand() & vec2(~digit, ~0u)) == prefix);
        let ambiguous = select(ups_nan_comparand(), ups_zero_comparand(), may_be_zero);
        ups_chunk_counts[chunk].x = ups_digit_get(ambiguous.x & digit).x;
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_weigh_chunk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let chunk = ups_params.first_workgroup + group.x;
    let candidates = ups_open_chunk(chunk);
    if candidates.len == 0u {
        return;
    }
    if UPS_RECOVERS_BITS && ups_params.above == UPS_BITS {
        ups_unwatched = 0u;
        ups_clear_sightings();
    }
    ups_clear_digits();
    let prefix = ups_cut_so_far().ordinal;
    ups_weigh_digits(candidates, prefix, ups_params.above);
    workgroupBarrier();
    if UPS_RECOVERS_BITS && ups_is_leader {
        ups_note_chunk(chunk, prefix);
    }
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        let sum = ups_digit_get(value).x;
        if sum != 0u {
            atomicAdd(&ups_line_sums[ups_own_line.number * UPS_DIGIT_VALUES + value], sum);
        }
    }
}

// What `ups_note_chunk` left for a chunk of the own line. A chunk without live candidates has left nothing.
fn ups_notes_of(chunk_in_line: u32) -> vec2u {
    var notes = vec2u();
    if chunk_in_line < ups_div_ceil(ups_live_candidates(ups_own_line), ups_params.chunk) {
        notes = ups_chunk_counts[ups_own_line.number * ups_params.chunks + chunk_in_line];
    }
    return notes;
}

// Finds the chunk that holds the wanted tie, and reads only that one again. It holds barriers.
fn ups_keep_tie_in_chunks(line: u32, cut: UpsCut, nan_wins: bool) {
    let ties = select(cut.rest.x, 0u, nan_wins);
    var passed = 0u;
    for (var done = 0u; done < ups_params.chunks; done += UPS_THREADS) {
        let notes = ups_notes_of(done + ups_thread);
        let own = select(notes.x, notes.y & UPS_SAW_NAN, nan_wins);
        let scanned = ups_scan_words(own);
        // The difference wraps in the chunks that come after the one that has the tie.
        let ties_in_chunk = ties - passed - scanned.x;
        if ties_in_chunk < own {
            ups_tie_place_put(0u, done + ups_thread);
            ups_tie_place_put(1u, ties_in_chunk);
        }
        passed += scanned.y;
    }
    let place = ups_tie_place_get();
    // After subgroups that misbehave, no thread may have put a place.
    let candidates = ups_open_chunk(line * ups_params.chunks + min(place[0], ups_params.chunks - 1u));
    ups_keep_tie(candidates, select(cut.ordinal, ups_nan_comparand(), nan_wins), place[1]);
}

// It leaves the line's sums clear for the next digit.
@compute @workgroup_size(UPS_THREADS)
fn ups_narrow_line(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let number = ups_params.first_workgroup + group.x;
    ups_own_line = ups_level_line(number);
    let former = ups_cut_so_far();
    let recovers_bits = UPS_RECOVERS_BITS && ups_is_last_digit();
    var noted = 0u;
    if recovers_bits {
        ups_clear_sightings();
        // Every thread takes as many turns, or FXC would refuse the barriers that follow.
        for (var done = 0u; done < ups_params.chunks; done += UPS_THREADS) {
            noted |= ups_notes_of(done + ups_thread).y;
        }
    }
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        atomicStore(&ups_digit_sums[value], atomicExchange(&ups_line_sums[number * UPS_DIGIT_VALUES + value], 0u));
    }
    storageBarrier();
    let cut = ups_narrow_cut(former, ups_params.above, ups_take_sums());
    if ups_is_leader {
        ups_line_cuts[number] = vec4(cut.ordinal, cut.rest);
    }
    var is_kept = false;
    if recovers_bits {
        let sightings = ups_sightings_that_matter(noted, cut.ordinal);
        is_kept = sightings != 0u;
        if is_kept {
            ups_keep_tie_in_chunks(number, cut, ups_nan_wins(sightings));
        }
    }
    if ups_is_leader && !is_kept && ups_params.found_keys_at != UPS_NONE {
        ups_keep_key(ups_own_line, ups_key_with(cut.ordinal));
    }
}

// Without positions it only counts.
@compute @workgroup_size(UPS_THREADS)
fn ups_collect_chunk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let chunk = ups_params.first_workgroup + group.x;
    let candidates = ups_open_chunk(chunk);
    let cut = ups_cut_so_far();
    var earlier = vec2u();
    if ups_params.picked_at != UPS_NONE {
        ups_pad_picks(UpsSpan(chunk % ups_params.chunks * ups_params.chunk, ups_params.chunk));
        for (var other = chunk - chunk % ups_params.chunks + ups_thread; other < chunk; other += UPS_THREADS) {
            earlier += ups_chunk_counts[other];
        }
        earlier = vec2(ups_scan_words(earlier.x).y, ups_scan_words(earlier.y).y);
    }
    let counts = ups_collect(candidates, cut.ordinal, cut.rest.x + 1u, earlier);
    if ups_is_leader && ups_params.picked_at == UPS_NONE {
        ups_chunk_counts[chunk] = counts;
    }
}
