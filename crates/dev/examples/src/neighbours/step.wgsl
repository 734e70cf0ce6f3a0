// The application's half of a step. RADIUS, AXIS_BITS and DAMPING come from Rust.

const SIDE = 1 << AXIS_BITS;

struct Particle {
    position: vec3i,
    neighbours: u32,
}

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read> sorted: array<Particle>;
@group(0) @binding(4) var<storage, read> ranges: array<vec2u>;

fn key(x: i32, y: i32, z: i32) -> u32 {
    return u32((z * SIDE + y) * SIDE + x);
}

@compute @workgroup_size(256)
fn find_cells(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&particles) {
        let cell = particles[id.x].position / RADIUS;
        cells[id.x] = key(cell.x, cell.y, cell.z);
    }
}

@compute @workgroup_size(256)
fn push_apart(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&sorted) {
        return;
    }
    let position = sorted[id.x].position;
    let first = max(position / RADIUS - 1, vec3i(0));
    let last = min(position / RADIUS + 1, vec3i(SIDE - 1));
    var push = vec3i(0);
    var neighbours = 0u;
    for (var z = first.z; z <= last.z; z++) {
        for (var y = first.y; y <= last.y; y++) {
            // An empty cell's range lies where its particles would, so a row of cells is one range.
            let end = ranges[key(last.x, y, z)].y;
            for (var other = ranges[key(first.x, y, z)].x; other < end; other++) {
                let offset = position - sorted[other].position;
                if other != id.x && dot(offset, offset) < RADIUS * RADIUS {
                    push += offset;
                    neighbours++;
                }
            }
        }
    }
    let moved = clamp(position + push / DAMPING, vec3i(0), vec3i(SIDE * RADIUS - 1));
    particles[order[id.x]] = Particle(moved, neighbours);
}
