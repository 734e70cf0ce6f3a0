// Top-k's filter: writes the maximum of each group of 2^group_bits consecutive keys, and so makes the next level.
// `level.wgsl` explains groups and levels.
//
// 1. A team of 2^group_bits / UPS_ITEMS threads takes one group, and each thread reduces UPS_ITEMS of its keys.
// 2. The team reduces its threads' results in workgroup memory.
// 3. The team's first thread stores the maximum. Nothing is stored for a group that has no live key.
//
// It takes the parameters of `GroupMaximaParams`.

#import core/target
#import top_k/level
#import workgroup/tile
#import workgroup/team_reduce as ups_group: Item = vec2u, combine = ups_earlier_ordinal

fn ups_earlier_ordinal(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, ups_less64(b, a)) & UPS_MASK;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_group_maxima(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let team_bits = ups_params.group_bits - firstTrailingBit(UPS_ITEMS);
    let member = ups_thread & ups_low_bits(team_bits);
    // The team's cell in the next level, which is a tensor of `[outer, groups, inner]`.
    let cell = ((ups_params.first_workgroup + group.x) * UPS_THREADS + ups_thread) >> team_bits;
    let groups = ups_groups_of(ups_params.line_length, ups_params.level_bits + ups_params.group_bits);
    // The cell's row, if that tensor is read as an `[outer * groups, inner]` matrix.
    let matrix_row = cell / ups_inner();
    let line = ups_level_line(min(matrix_row / groups, ups_params.outer - 1u) * ups_inner() + cell % ups_inner());
    let first = (matrix_row % groups) << ups_params.group_bits;
    let is_live = matrix_row / groups < ups_params.outer && first < line.live;
    var best = UPS_LAST_ORDINAL;
    if is_live {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            // A group at the end of a line repeats its last live key, which does not change the maximum.
            let position = min(first + (i << team_bits) + member, line.live - 1u);
            best = ups_earlier_ordinal(best, ups_comparand(ups_key_in_line(line, position)));
        }
    }
    best = ups_group_reduce(best, member, 1u << team_bits, 1u);
    if member == 0u && is_live {
        ups_store_cell(cell, ups_key_with(best));
    }
}
