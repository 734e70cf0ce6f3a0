// The grid of an indirect dispatch. Its rows are full ones, so that it can grow by atomics and a
// workgroup needs no `num_workgroups`, which DX12 may lack. The last row may have spare workgroups.

#import core/words

@group(0) @binding(9) var<storage, read_write> ups_grid: array<atomic<u32>, 3>;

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

fn ups_grow_grid(workgroups: u32) {
    let grid = ups_grid_of(workgroups);
    atomicMax(&ups_grid[0], grid.x);
    atomicMax(&ups_grid[1], grid.y);
}

// A workgroup's index, in a direct dispatch too.
fn ups_place_in_grid(group: vec3u) -> u32 {
    return ups_params.first_workgroup + group.y * ups_params.max_workgroups + group.x;
}
