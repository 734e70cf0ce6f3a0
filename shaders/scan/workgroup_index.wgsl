// The linear index of a workgroup, from the builtins `workgroup_id` and `num_workgroups`.
fn upsweep_workgroup_index(id: vec3u, grid: vec3u) -> u32 {
    return id.y * grid.x + id.x;
}
