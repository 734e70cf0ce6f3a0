// Turns a count into the three arguments of an indirect dispatch, for a caller's own kernel or for a scan's. More
// workgroups than one dimension allows are folded into a 2-D grid, which the caller unfolds with workgroup_index.wgsl.

#import core/count

@group(0) @binding(2) var<storage, read_write> ups_arguments: array<u32>;

@compute @workgroup_size(1)
fn ups_write_arguments() {
    let workgroups = ups_div_ceil(ups_count(), ups_params.elements_per_workgroup);
    var grid = ups_folded_grid(max(workgroups, ups_params.fewest_workgroups), ups_params.max_workgroups);
    // On DX12 the caller's kernel may not learn the grid's width, and then assumes full rows.
    if ups_params.fills_rows != 0u && grid.y > 1u {
        grid.x = ups_params.max_workgroups;
    }
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        ups_arguments[ups_params.arguments_at + axis] = grid[axis];
    }
}
