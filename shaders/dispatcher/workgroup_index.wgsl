// Returns the linear index of a workgroup, from the builtins `workgroup_id` and `num_workgroups`.
fn upsweep_workgroup_index(id: vec3u, grid: vec3u) -> u32 {
    // DX12 can give an indirect dispatch a `num_workgroups` of zero. There the grid's rows have 65,535 workgroups.
    return id.y * select(grid.x, 65535u, grid.x == 0u) + id.x;
}
