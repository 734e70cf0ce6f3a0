// Writes the next level. A team of threads finds the first key in order of each group.

#import core/target/*
#import top_k/level
#import workgroup/tile
#import workgroup/team_reduce as ups_group: Item = vec2u, combine = ups_earlier_ordinal

fn ups_earlier_ordinal(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, ups_less64(b, a)) & UPS_MASK;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_leaders(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let team_bits = ups_params.group_bits - firstTrailingBit(UPS_ITEMS);
    let member = ups_thread & ups_low_bits(team_bits);
    let cell = ((ups_params.first_workgroup + group.x) * UPS_THREADS + ups_thread) >> team_bits;
    let groups = ups_groups_of(ups_params.line_length, ups_params.level_bits + ups_params.group_bits);
    let band = cell / ups_inner();
    let line = ups_level_line(min(band / groups, ups_params.outer - 1u) * ups_inner() + cell % ups_inner());
    let first = (band % groups) << ups_params.group_bits;
    let is_live = band / groups < ups_params.outer && first < line.live;
    var best = UPS_LAST_ORDINAL;
    if is_live {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let position = min(first + (i << team_bits) + member, line.live - 1u);
            best = ups_earlier_ordinal(best, ups_comparand(ups_key_in_line(line, position)));
        }
    }
    best = ups_group_reduce(best, member, 1u << team_bits, 1u);
    if member == 0u && is_live {
        ups_store_cell(cell, ups_key_with(best));
    }
}
