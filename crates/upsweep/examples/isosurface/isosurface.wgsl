// The two kernels of marching cubes. `classify` counts each cell's vertices, and `emit` computes their positions.
// Between the two, Upsweep expands the counts into a list of vertices; see `frame.rs`.
//
// A cell is a cube with a voxel at each of its eight corners. It has the coordinates and the index of its lowest
// corner. A voxel is inside the surface if its value is above the level.

// The number of voxels along each axis, and the value at which the surface lies.
struct Params { size: vec3u, level: f32 }
// A row of the table from `table.rs`. Each vertex lies on an edge, given as 8 * inside corner + outside corner.
struct Triangles { vertex_count: u32, edges: array<u32, 15> }

@group(0) @binding(0) var<storage> params: Params;
// One byte for each voxel, packed four to a word.
@group(0) @binding(1) var<storage> voxels: array<u32>;
@group(0) @binding(2) var<storage> table: array<Triangles, 256>;
// The output of `classify`: each cell's number of vertices.
@group(0) @binding(3) var<storage, read_write> vertex_counts: array<u32>;
// The expansion's outputs: the number of vertices, each vertex's cell, and each vertex's rank within its cell.
@group(0) @binding(4) var<uniform> total: u32;
@group(0) @binding(5) var<storage> owners: array<u32>;
@group(0) @binding(6) var<storage> ranks: array<u32>;
// The output of `emit`. An `array<f32, 3>` takes 12 bytes, whereas a `vec3f` would be padded to 16.
@group(0) @binding(7) var<storage, read_write> vertices: array<array<f32, 3>>;

fn index_of(at: vec3u) -> u32 {
    return (at.z * params.size.y + at.y) * params.size.x + at.x;
}

fn voxel(at: vec3u) -> f32 {
    let index = index_of(at);
    return f32(extractBits(voxels[index / 4u], index % 4u * 8u, 8u));
}

// Returns the voxel at one corner of a cell. Bits 0, 1 and 2 of `number` are the corner's offsets in x, y and z.
fn corner(cell: vec3u, number: u32) -> vec3u {
    return cell + ((vec3u(number) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
}

// Returns a mask with a bit set for each corner of the cell that is inside. The mask selects a row of the table.
fn pattern(cell: vec3u) -> u32 {
    var bits = 0u;
    for (var number = 0u; number < 8u; number++) {
        bits |= u32(voxel(corner(cell, number)) > params.level) << number;
    }
    return bits;
}

// Runs a thread for each voxel. The last voxel along an axis starts no cell, so its count is zero.
@compute @workgroup_size(64)
fn classify(@builtin(global_invocation_id) cell: vec3u) {
    if all(cell + 1u < params.size) {
        vertex_counts[index_of(cell)] = table[pattern(cell)].vertex_count;
    } else if cell.x < params.size.x {
        vertex_counts[index_of(cell)] = 0u;
    }
}

// Runs a thread for each vertex.
@compute @workgroup_size(256)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    let vertex = id.x;
    if vertex >= total {
        return;
    }
    let cell = owners[vertex] / vec3u(1u, params.size.x, params.size.x * params.size.y) % params.size;
    let edge = table[pattern(cell)].edges[ranks[vertex]];
    let inside = corner(cell, edge / 8u);
    let outside = corner(cell, edge % 8u);
    // The vertex lies where the values, interpolated linearly along the edge, equal the level.
    let along = (voxel(inside) - params.level) / (voxel(inside) - voxel(outside));
    let position = vec3f(inside) + along * (vec3f(outside) - vec3f(inside));
    vertices[vertex] = array(position.x, position.y, position.z);
}
