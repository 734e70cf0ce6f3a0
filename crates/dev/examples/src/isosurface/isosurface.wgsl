// A cell is the cube of eight voxels whose least corner is the voxel with the same index.

const THREADS = 64u;

struct Params { size: vec3u, level: f32 }
// See `table.rs`.
struct Triangles { vertex_count: u32, edges: array<u32, 15> }

@group(0) @binding(0) var<storage> params: Params;
@group(0) @binding(1) var<storage> voxels: array<u32>;
@group(0) @binding(2) var<storage> table: array<Triangles, 256>;
@group(0) @binding(3) var<storage, read_write> vertex_counts: array<u32>;
@group(0) @binding(4) var<storage> total: u32;
@group(0) @binding(5) var<storage> owners: array<u32>;
@group(0) @binding(6) var<storage> ranks: array<u32>;
@group(0) @binding(7) var<storage, read_write> vertices: array<array<f32, 3>>;

fn index_of(at: vec3u) -> u32 {
    return (at.z * params.size.y + at.y) * params.size.x + at.x;
}

fn voxel(at: vec3u) -> f32 {
    let index = index_of(at);
    return f32(extractBits(voxels[index / 4u], index % 4u * 8u, 8u));
}

fn corner(cell: vec3u, number: u32) -> vec3u {
    return cell + ((vec3u(number) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
}

// A bit for each corner that is inside.
fn pattern(cell: vec3u) -> u32 {
    var bits = 0u;
    for (var number = 0u; number < 8u; number++) {
        bits |= u32(voxel(corner(cell, number)) > params.level) << number;
    }
    return bits;
}

@compute @workgroup_size(THREADS)
fn classify(@builtin(global_invocation_id) cell: vec3u) {
    if all(cell + 1u < params.size) {
        vertex_counts[index_of(cell)] = table[pattern(cell)].vertex_count;
    }
}

@compute @workgroup_size(THREADS)
fn emit(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let vertex = upsweep_workgroup_index(group, grid) * THREADS + thread;
    if vertex >= min(total, arrayLength(&vertices)) {
        return;
    }
    let cell = owners[vertex] / vec3u(1u, params.size.x, params.size.x * params.size.y) % params.size;
    let edge = table[pattern(cell)].edges[ranks[vertex]];
    let inside = corner(cell, edge / 8u);
    let outside = corner(cell, edge % 8u);
    let along = (voxel(inside) - params.level) / (voxel(inside) - voxel(outside));
    let position = vec3f(inside) + along * (vec3f(outside) - vec3f(inside));
    vertices[vertex] = array(position.x, position.y, position.z);
}
