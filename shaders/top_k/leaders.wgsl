// Writes the next level. A team of threads finds the first key in order of each group.

#import core/target/*
#import top_k/level
#import workgroup/tile
#import workgroup/team_reduce as ups_group: Item = vec2u, combine = ups_earlier_ordinal

fn ups_earlier_ordinal(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, ups_less64(b, a)) & UPS_MASK;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_leaders(builtins: UpsBuiltins, @builtin(workgroup_id) workgroup: vec3u) {
    ups_enter(builtins);
    let members = (1u << ups_params.group_bits) / UPS_ITEMS;
    let member = ups_thread & (members - 1u);
    let cell = ((ups_params.first_workgroup + workgroup.x) * UPS_THREADS + ups_thread) / members;
    let groups = ups_groups_of(ups_params.line_length, ups_params.level_bits + ups_params.group_bits);
    let band = cell / ups_params.inner;
    let line = ups_level_line(min(band / groups, ups_params.outer - 1u) * ups_params.inner + cell % ups_params.inner);
    let first = (band % groups) << ups_params.group_bits;
    var best = UPS_LAST_ORDINAL;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        best = ups_earlier_ordinal(best, ups_ordinal_in_line(line, first + i * members + member));
    }
    best = ups_group_reduce(best, member, members, 1u);
    if member == 0u && band / groups < ups_params.outer && first < line.live {
        ups_store_cell(cell, ups_key_of(best));
    }
}
