// Gives a search by rank the bits of the very key that a stable sort would put there. In numeric order the
// zeros share an ordinal, and so do the NaNs. The select's first pass notes whether the line has a -0 or a
// NaN, and only then may the candidates be read once more, to count off the ties up to the wanted one.

#needs ups_own_line, ups_run_start
#import top_k/collect
#import workgroup/vote/* as ups_mattering: word = ups_mattering

// The bits of a word of sightings.
const UPS_SAW_NEGATIVE_ZERO = 1u;
const UPS_SAW_NAN = 2u;

// All that the workgroup has seen, and the part of that which bears on the result.
var<workgroup> ups_sighted: atomic<u32>;
var<workgroup> ups_mattering: atomic<u32>;
// The first candidate that is still to be watched, so that the later passes skip the work.
var<private> ups_unwatched: u32 = UPS_NONE;

// A barrier must follow before any thread reports a sighting.
fn ups_clear_sightings() {
    if ups_is_leader {
        atomicStore(&ups_sighted, 0u);
        atomicStore(&ups_mattering, 0u);
    }
}

// Padding may pass for -0, which costs only time. Its ordinal is never that of a NaN.
fn ups_watch_tile(tile: UpsSpan, keys: array<vec2u, UPS_ITEMS>, ordinals: array<vec2u, UPS_ITEMS>) {
    if UPS_RECOVERS_BITS && tile.first >= ups_unwatched {
        ups_unwatched = tile.first + 1u;
        var has_negative_zero = false;
        var has_nan = false;
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            has_negative_zero |= all(keys[i] == UPS_SIGN);
            has_nan |= all(ordinals[i] == ups_nan_comparand());
        }
        // Reporting at once spares the registers that would carry the sightings through the whole pass.
        if has_negative_zero | has_nan {
            atomicOr(&ups_sighted, select(0u, UPS_SAW_NEGATIVE_ZERO, has_negative_zero) | select(0u, UPS_SAW_NAN, has_nan));
        }
    }
}

// Whether the result is the line's first NaN, wherever the cut lies.
fn ups_nan_wins(sightings: u32) -> bool {
    return ups_params.is_quantile != 0u && (sightings & UPS_SAW_NAN) != 0u;
}

// Of all the threads' sightings, those that keep the cut's ordinal from giving the result. The outcome is
// uniform, although the compiler cannot see that the cut is. It holds barriers.
fn ups_sightings_that_matter(own: u32, ordinal: vec2u) -> u32 {
    let of_zero = select(0u, UPS_SAW_NEGATIVE_ZERO, all(ordinal == ups_zero_comparand()));
    let of_nan = select(0u, UPS_SAW_NAN, all(ordinal == ups_nan_comparand()) | (ups_params.is_quantile != 0u));
    if (own & (of_zero | of_nan)) != 0u {
        atomicOr(&ups_mattering, own & (of_zero | of_nan));
    }
    return ups_mattering_outcome();
}

// Keeps the key that has this ordinal after `ties` others. `candidates` is uniform. It holds barriers.
fn ups_keep_tie(candidates: UpsSpan, ordinal: vec2u, ties: u32) {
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
            ups_keep_key(ups_own_line, ups_key_in_line(ups_own_line, position));
        }
        passed += scanned.y;
    }
}
