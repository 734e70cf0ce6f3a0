// Turns a count into indirect dispatch arguments.

struct UpsParams {
    first_workgroup: u32,
    count_at: u32,
    count_limit: u32,
    elements_per_workgroup: u32,
    max_workgroups: u32,
    // Whether several rows are all `max_workgroups` long; see workgroup_index.wgsl.
    fills_rows: u32,
    arguments_at: u32,
}

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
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
