// Writes the arguments of an indirect dispatch, for work whose amount only the GPU knows.
//
// A device limits each dimension of a dispatch to the parameter `max_workgroups`, so a long grid is folded into
// rows. Every row but the last is full. That lets several threads grow the grid with `atomicMax`, and lets a
// workgroup find its index without `num_workgroups`, which DX12 may not provide. The last row may have more
// workgroups than there is work for, so the kernel must check its index.

#import core/words

@group(0) @binding(9) var<storage, read_write> ups_grid: array<atomic<u32>, 3>;

// Returns the width and the height of a grid that holds `workgroups`.
fn ups_grid_of(workgroups: u32) -> vec2u {
    let most = ups_params.max_workgroups;
    return min(vec2(workgroups, ups_div_ceil(workgroups, most)), vec2(most));
}

fn ups_set_grid(workgroups: u32) {
    let grid = ups_grid_of(workgroups);
    atomicStore(&ups_grid[0], grid.x);
    atomicStore(&ups_grid[1], grid.y);
    atomicStore(&ups_grid[2], 1u);
}

// Makes the grid hold at least `workgroups`. An earlier dispatch must have called `ups_set_grid`.
fn ups_grow_grid(workgroups: u32) {
    let grid = ups_grid_of(workgroups);
    atomicMax(&ups_grid[0], grid.x);
    atomicMax(&ups_grid[1], grid.y);
}

// Returns a workgroup's index, whether the dispatch is indirect or direct.
fn ups_place_in_grid(group: vec3u) -> u32 {
    return ups_params.first_workgroup + group.y * ups_params.max_workgroups + group.x;
}
