// Top-k's pick for a few very long lines. It runs the steps of `long_lines.wgsl`, which is best read first, but
// cuts each line's candidates into `chunks` chunks with a workgroup each. Workgroups cannot wait for each other, so
// every step is a dispatch:
//
// 1. `ups_count_chunk_digits` adds each chunk's histogram of one digit to the line's histogram.
// 2. `ups_narrow_line_cut`, with one workgroup for each line, scans that histogram and adds the digit to the cut.
//    Steps 1 and 2 repeat for every digit. A search by rank stores its key after the last digit, and is then done.
// 3. `ups_collect_chunk`, with no output bound, counts each chunk's candidates below the cut and tied with it.
// 4. `ups_collect_chunk` runs again. It adds up the counts of the earlier chunks, which tell it its first slot, and
//    stores the chunk's picks.

#import top_k/long_lines
#import workgroup/broadcast as ups_tie_place: WORDS = 2u

// For each line, the histogram of the current digit.
@group(0) @binding(6) var<storage, read_write> ups_line_sums: array<atomic<u32>>;
// For each line, the `UpsCut` so far, with the ordinal in xy and the rest in zw.
@group(0) @binding(7) var<storage, read_write> ups_line_cuts: array<vec4u>;
// For each chunk, the two counts of step 3. A search by rank keeps the chunk's summary here instead; see
// `ups_store_chunk_summary`.
@group(0) @binding(8) var<storage, read_write> ups_chunk_counts: array<vec2u>;

// Sets `ups_own_line` to the chunk's line, and returns the chunk's live candidates as a uniform value. Chunks are
// numbered across all lines. It contains barriers.
fn ups_begin_chunk(chunk: u32) -> UpsSpan {
    let candidates = ups_begin_line(chunk / ups_params.chunks);
    return ups_part(candidates, chunk % ups_params.chunks * ups_params.chunk_length, ups_params.chunk_length);
}

// Returns the line's cut as the dispatches for the earlier digits have left it.
fn ups_cut_so_far() -> UpsCut {
    if ups_params.digit_end == UPS_BITS {
        return ups_initial_cut();
    }
    let cut = ups_line_cuts[ups_own_line.number];
    return UpsCut(cut.xy & UPS_MASK, cut.zw);
}

fn ups_is_last_digit() -> bool {
    return ups_digit_start(ups_params.digit_end) == 0u;
}

// Records what a search by rank needs to recover the bits of a zero or a NaN from a single chunk. The first digit
// stores the chunk's flags in y. The last digit stores in x how many of the chunk's keys tie with the cut, should
// that turn out to be a zero or a NaN. The prefix already tells which of the two it could be, and the count is one
// bin of the chunk's histogram.
fn ups_store_chunk_summary(chunk: u32, prefix: vec2u) {
    if ups_params.digit_end == UPS_BITS {
        ups_chunk_counts[chunk].y = atomicLoad(&ups_seen_flags);
    } else if ups_is_last_digit() {
        let digit = ups_low_bits(ups_params.digit_end);
        let may_be_zero = all((ups_zero_comparand() & vec2(~digit, ~0u)) == prefix);
        let ambiguous = select(ups_nan_comparand(), ups_zero_comparand(), may_be_zero);
        ups_chunk_counts[chunk].x = ups_digit_sum(ambiguous.x & digit).x;
    }
}

// Step 1, with a workgroup for each chunk.
@compute @workgroup_size(UPS_THREADS)
fn ups_count_chunk_digits(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let chunk = ups_params.first_workgroup + group.x;
    let candidates = ups_begin_chunk(chunk);
    if candidates.len == 0u {
        return;
    }
    if UPS_RECOVERS_BITS && ups_params.digit_end == UPS_BITS {
        ups_first_unflagged = 0u;
        ups_clear_seen_flags();
    }
    ups_clear_digits();
    let prefix = ups_cut_so_far().ordinal;
    ups_sum_by_digit(candidates, prefix, ups_params.digit_end);
    workgroupBarrier();
    if UPS_RECOVERS_BITS && ups_is_leader {
        ups_store_chunk_summary(chunk, prefix);
    }
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        let sum = ups_digit_sum(value).x;
        if sum != 0u {
            atomicAdd(&ups_line_sums[ups_own_line.number * UPS_DIGIT_VALUES + value], sum);
        }
    }
}

// Returns the summary of one chunk of `ups_own_line`. A chunk without live candidates has stored none, and gives
// zeros.
fn ups_chunk_summary(chunk_in_line: u32) -> vec2u {
    var summary = vec2u();
    if chunk_in_line < ups_div_ceil(ups_live_candidates(ups_own_line), ups_params.chunk_length) {
        summary = ups_chunk_counts[ups_own_line.number * ups_params.chunks + chunk_in_line];
    }
    return summary;
}

// Stores the key that ties with the cut, or with `nan_wins` the line's first NaN. A scan of the summaries finds the
// chunk that holds the key, and only that chunk is read again. It contains barriers.
fn ups_store_tied_key_of_chunks(line: u32, cut: UpsCut, nan_wins: bool) {
    let ties = select(cut.rest.x, 0u, nan_wins);
    var passed = 0u;
    for (var done = 0u; done < ups_params.chunks; done += UPS_THREADS) {
        let summary = ups_chunk_summary(done + ups_thread);
        let own = select(summary.x, summary.y & UPS_SAW_NAN, nan_wins);
        let scanned = ups_scan_words(own);
        // The subtraction wraps around in the chunks after the one with the wanted tie, so only that one passes.
        let ties_in_chunk = ties - passed - scanned.x;
        if ties_in_chunk < own {
            ups_tie_place_put(0u, done + ups_thread);
            ups_tie_place_put(1u, ties_in_chunk);
        }
        passed += scanned.y;
    }
    let place = ups_tie_place_get();
    // If the driver's subgroups misbehave, no thread may have put a place, so the chunk's number is clamped.
    let candidates = ups_begin_chunk(line * ups_params.chunks + min(place[0], ups_params.chunks - 1u));
    ups_store_tied_key(candidates, select(cut.ordinal, ups_nan_comparand(), nan_wins), place[1]);
}

// Step 2, with a workgroup for each line. It leaves the line's histogram clear for the next digit.
@compute @workgroup_size(UPS_THREADS)
fn ups_narrow_line_cut(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let number = ups_params.first_workgroup + group.x;
    ups_own_line = ups_level_line(number);
    let previous = ups_cut_so_far();
    let recovers_bits = UPS_RECOVERS_BITS && ups_is_last_digit();
    var line_flags = 0u;
    if recovers_bits {
        ups_clear_seen_flags();
        // Every thread runs the same number of iterations, or FXC would refuse the barriers that follow.
        for (var done = 0u; done < ups_params.chunks; done += UPS_THREADS) {
            line_flags |= ups_chunk_summary(done + ups_thread).y;
        }
    }
    // Move the line's histogram to workgroup memory, where the select expects it.
    for (var value = ups_thread; value < UPS_DIGIT_VALUES; value += UPS_THREADS) {
        ups_set_digit_sum(value, vec2(atomicExchange(&ups_line_sums[number * UPS_DIGIT_VALUES + value], 0u), 0u));
    }
    storageBarrier();
    let cut = ups_narrow_cut(previous, ups_params.digit_end, ups_scan_digit_sums());
    if ups_is_leader {
        ups_line_cuts[number] = vec4(cut.ordinal, cut.rest);
    }
    var is_stored = false;
    if recovers_bits {
        let flags = ups_flags_that_matter(line_flags, cut.ordinal);
        is_stored = flags != 0u;
        if is_stored {
            ups_store_tied_key_of_chunks(number, cut, ups_nan_wins(flags));
        }
    }
    if ups_is_leader && !is_stored && ups_params.found_keys_at != UPS_NONE {
        ups_store_found_key(ups_own_line.number, ups_key_with(cut.ordinal));
    }
}

// Steps 3 and 4, with a workgroup for each chunk. In step 3 `picked` is not bound, so `ups_collect` only counts.
@compute @workgroup_size(UPS_THREADS)
fn ups_collect_chunk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let chunk = ups_params.first_workgroup + group.x;
    let candidates = ups_begin_chunk(chunk);
    let cut = ups_cut_so_far();
    var earlier = vec2u();
    if ups_params.picked_at != UPS_NONE {
        ups_pad_picks(UpsSpan(chunk % ups_params.chunks * ups_params.chunk_length, ups_params.chunk_length));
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
