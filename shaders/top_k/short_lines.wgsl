// Top-k's pick for lines whose candidates fit one tile. A workgroup takes as many whole lines as its tile holds.
// Unlike `sorted_lines.wgsl` it needs no sort afterwards, so it takes the top-k of few keys, and that which keeps much
// of each line. `level.wgsl` has the overview.
//
// 1. Each thread loads consecutive candidates. Every line takes `candidates` places, padded if it has fewer.
// 2. A stable segmented merge sort, with a segment for each line, gives every candidate its rank in its line.
// 3. A thread stores those of its candidates whose ranks are wanted. The slot is the rank, so the picks need no
//    further sort; or, with `keeps_line_order`, it is the number of picks earlier in the line.

#import top_k/candidates
#import workgroup/sums as ups_picks: WORDS = 1u, THREADS = UPS_THREADS
#import workgroup/tile
#import workgroup/stage_plain as ups_ranked: WORDS = UPS_TILE*UPS_WORDS
#import workgroup/sort as ups_ranking: Key = UpsOrdinalWords, WORDS = UPS_WORDS, ITEMS = UPS_ITEMS,
    SKIPS_PADDING = false, is_less = ups_words_precede, put = ups_ranked_put, get = ups_ranked_get

// An ordinal as the sort takes it, with only as many words as the key has.
alias UpsOrdinalWords = array<u32, UPS_WORDS>;

fn ups_ordinal_in_words(words: UpsOrdinalWords) -> vec2u {
    return vec2(words[0], words[UPS_WORDS - 1u]) & vec2(~0u, UPS_MASK.y);
}

fn ups_words_precede(a: UpsOrdinalWords, b: UpsOrdinalWords) -> bool {
    return ups_less64(ups_ordinal_in_words(a), ups_ordinal_in_words(b));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_pick_in_short_lines(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let width = ups_params.candidates;
    let first_line = (ups_params.first_workgroup + group.x) * (UPS_TILE / width);
    let own_lines = min(UPS_TILE / width, ups_params.outer * ups_inner() - first_line);
    // Step 1: load the candidates.
    var lines: array<UpsLevelLine, UPS_ITEMS>;
    var positions: array<u32, UPS_ITEMS>;
    var elements: array<ups_ranking_Element, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let place = ups_thread * UPS_ITEMS + i;
        let is_owned = place / width < own_lines;
        // The places after the workgroup's last line are padding, and each is a segment of one element.
        let candidate = select(0u, place % width, is_owned);
        lines[i] = ups_level_line(first_line + min(place / width, own_lines - 1u));
        lines[i].live *= u32(is_owned);
        positions[i] = select(
            UPS_NONE,
            ups_position_in_line(lines[i], candidate),
            candidate < ups_live_candidates(lines[i]),
        );
        let ordinal = ups_ordinal_in_line(lines[i], positions[i], ups_key_or_padding(lines[i], positions[i]));
        for (var word = 0u; word < UPS_WORDS; word++) { // unroll
            elements[i].key[word] = ordinal[word];
        }
        elements[i].segment = UpsSpan(place - candidate, select(1u, width, is_owned));
        elements[i].position = candidate;
    }

    // Step 2: rank them. Afterwards an element's `position` is its rank.
    _ = ups_ranking_slots(&elements, width);

    // Step 3: store the picks. For slots in line order, first count the picks that earlier threads hold. Padding
    // has ranks too, so every earlier line adds exactly `picks` to this count, even if it has fewer live keys.
    var picked_before = 0u;
    if ups_params.keeps_line_order != 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            picked_before += u32(elements[i].position < ups_params.picks);
        }
        picked_before = ups_picks_word_before(picked_before);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let rank = elements[i].position;
        if lines[i].live > 0u && rank <= ups_wanted_rank(lines[i]) {
            let in_line_order = picked_before - (lines[i].number - first_line) * ups_params.picks;
            let slot = select(rank, in_line_order, ups_params.keeps_line_order != 0u);
            ups_store_pick(lines[i], slot, positions[i], ups_ordinal_in_words(elements[i].key));
        }
        picked_before += u32(rank < ups_params.picks);
    }
}
