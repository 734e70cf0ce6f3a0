// Flags the last point of each cell, so that an exclusive sum gives each point its cell's number.

@group(0) @binding(0) var<storage, read> keys: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> flags: array<u32>;

@compute @workgroup_size(256)
fn flag_ends(@builtin(global_invocation_id) id: vec3u) {
    let n = arrayLength(&keys);
    if id.x < n {
        flags[id.x] = u32(id.x + 1u == n || any(keys[id.x] != keys[id.x + 1u]));
    }
}
