// Picks in lines of any length by radix select. Either a workgroup does all for its line, or the line is
// cut into chunks and each step is a dispatch:
//
//   for each digit   ups_weigh_chunk, ups_narrow_line
//   for positions    ups_collect_chunk, first to count and then to keep

#import top_k/collect
#import top_k/select
#import workgroup/broadcast/* as ups_own_candidates: WORDS = 1u

const UPS_SUM_WORDS = 1u;

// For each line, the sums of a digit's values and the cut. For each chunk, its counts in `collect.wgsl`.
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
    var ordinals: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ordinals[i] = ups_ordinal_in_line(ups_own_line, ups_run_start + i);
    }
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
    ups_clear_digits();
    let cut = ups_finish_cut(candidates, ups_fresh_cut(), UPS_BITS);
    if ups_params.picked_at != UPS_NONE {
        _ = ups_collect(candidates, cut.ordinal, cut.rest.x + 1u, vec2u());
    } else if ups_is_leader {
        ups_keep_pick(ups_own_line, 0u, 0u, cut.ordinal);
    }
}

fn ups_cut_so_far() -> UpsCut {
    if ups_params.above == UPS_BITS {
        return ups_fresh_cut();
    }
    let cut = ups_line_cuts[ups_own_line.number];
    return UpsCut(cut.xy & UPS_MASK, cut.zw);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_weigh_chunk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let candidates = ups_open_chunk(ups_params.first_workgroup + group.x);
    if candidates.len == 0u {
        return;
    }
    ups_clear_digits();
    ups_weigh_digits(candidates, ups_cut_so_far().ordinal, ups_params.above);
    workgroupBarrier();
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        let sum = ups_digit_get(value).x;
        if sum != 0u {
            atomicAdd(&ups_line_sums[ups_own_line.number * UPS_DIGIT_VALUES + value], sum);
        }
    }
}

// It leaves the line's sums clear for the next digit.
@compute @workgroup_size(UPS_THREADS)
fn ups_narrow_line(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let number = ups_params.first_workgroup + group.x;
    ups_own_line = ups_level_line(number);
    let former = ups_cut_so_far();
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        atomicStore(&ups_digit_sums[value], atomicExchange(&ups_line_sums[number * UPS_DIGIT_VALUES + value], 0u));
    }
    storageBarrier();
    let cut = ups_narrow_cut(former, ups_params.above, ups_take_sums());
    if ups_is_leader {
        ups_line_cuts[number] = vec4(cut.ordinal, cut.rest);
        ups_keep_pick(ups_own_line, 0u, 0u, cut.ordinal);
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
