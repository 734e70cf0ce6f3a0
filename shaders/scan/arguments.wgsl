// Turns a count into indirect dispatch arguments.

#import core/count

@group(0) @binding(2) var<storage, read_write> ups_arguments: array<u32>;

@compute @workgroup_size(1)
fn ups_write_arguments() {
    let workgroups = ups_div_ceil(ups_count(), ups_params.elements_per_workgroup);
    var grid = ups_folded_grid(workgroups, ups_params.max_workgroups);
    if ups_params.fills_rows != 0u && grid.y > 1u {
        grid.x = ups_params.max_workgroups;
    }
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        ups_arguments[ups_params.arguments_at + axis] = grid[axis];
    }
}
