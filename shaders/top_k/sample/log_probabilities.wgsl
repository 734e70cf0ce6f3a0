// The log-probability of each row's drawn token under the plain softmax, which is its logit less the row's
// log-sum-exp. It depends on no setting, so this kernel runs after whichever kernel has drawn the tokens.
//
// A row is cut into `parts` parts, and a team of `team` threads finds the log-sum (core/log_sum.wgsl) of each.
//
// 1. Each member of the team takes UPS_ITEMS logits, and the team combines them.
// 2. If the row has one part, member 0 writes the result. Otherwise it stores the part's log-sum, and a second
//    dispatch, with a team for each row and a member for each part, combines those and writes the result.
//
// The kernel takes the parameters of `LogitRows` and `LogProbabilityParams`.

#needs UPS_ITEMS, UPS_LOGIT_FRACTION
#import core/half
#import core/log_sum
#import top_k/sample/logits
#import workgroup/team_reduce as ups_row_team: Item = vec2u, combine = ups_add_log_sums

// For each row, the index of the drawn token, or UPS_NONE.
@group(0) @binding(3) var<storage, read> ups_tokens: array<u32>;
// For each part of each row, its log-sum.
@group(0) @binding(4) var<storage, read_write> ups_part_sums: array<u32>;
@group(0) @binding(5) var<storage, read_write> ups_log_probabilities: array<u32>;

// Returns a token's logit as the bits of an f32. A NaN is read as -inf, because it is never drawn.
fn ups_logit_or_least(token: u32) -> u32 {
    let stored = ups_row_read(ups_params.logits_at, ups_row_start + token).x;
    let logit = select(stored, ups_widened(stored, UPS_LOGIT_FRACTION), UPS_BITS == 16u);
    return select(logit, UPS_EMPTY_LOG_SUM.x, (logit & 0x7fffffffu) > UPS_LOG_SUM_INFINITY);
}

// Step 1: returns the log-sum of those of the `tokens` that `member` takes. There must be at least one token.
fn ups_member_log_sum(tokens: UpsSpan, member: u32) -> vec2u {
    var logits: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let place = i * ups_params.team + member;
        let logit = ups_logit_or_least(tokens.first + min(place, tokens.len - 1u));
        logits[i] = select(UPS_EMPTY_LOG_SUM.x, logit, place < tokens.len);
    }
    var sum = UPS_EMPTY_LOG_SUM;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        sum = ups_add_log_sums(sum, vec2(logits[i], 0u));
    }
    return sum;
}

// Returns the bits of the log-probability of `token`, in a row that has this log-sum.
fn ups_log_probability(token: u32, sum: vec2u) -> u32 {
    if token >= ups_params.row_length {
        return UPS_EMPTY_LOG_SUM.x;
    }
    // In a row with +inf, only such a logit is drawn, and its difference from the largest counts as zero.
    let logit = ups_logit_or_least(token);
    let pair = bitcast<vec2f>(select(vec2(logit, sum.x), vec2u(), logit == sum.x));
    return bitcast<u32>((pair.x - pair.y) - ups_log_sum_excess(sum));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_log_probabilities(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let member = ups_thread & (ups_params.team - 1u);
    let team = (ups_params.first_workgroup + group.x) * (UPS_THREADS / ups_params.team) + ups_thread / ups_params.team;
    let is_second = ups_params.is_second != 0u;
    let teams_per_row = select(ups_params.parts, 1u, is_second);
    let row = team / teams_per_row;
    let has_row = row < ups_params.rows;
    let live = ups_begin_row(select(0u, row, has_row)) * u32(has_row);
    let part_length = UPS_ITEMS * ups_params.team;
    let tokens = ups_part(UpsSpan(0u, live), team % teams_per_row * part_length, part_length);

    var own = UPS_EMPTY_LOG_SUM;
    if is_second && has_row && member < ups_params.parts {
        let at = ups_params.part_sums_at + 2u * (row * ups_params.parts + member);
        own = vec2(ups_part_sums[at], ups_part_sums[at + 1u]);
    } else if !is_second && tokens.len > 0u {
        own = ups_member_log_sum(tokens, member);
    }
    let sum = ups_row_team_reduce(own, member, ups_params.team, 1u);

    // Step 2.
    if has_row && member == 0u {
        if teams_per_row == 1u {
            let token = ups_tokens[ups_params.tokens_at + row];
            ups_log_probabilities[ups_params.log_probabilities_at + row] = ups_log_probability(token, sum);
        } else {
            ups_part_sums[ups_params.part_sums_at + 2u * team] = sum.x;
            ups_part_sums[ups_params.part_sums_at + 2u * team + 1u] = sum.y;
        }
    }
}
