// The kernel that moves the particles, after Upsweep has sorted them into the grid. `simulation.rs` puts RADIUS,
// DAMPING and `grid.wgsl` in front of this file.

struct Particle {
    position: vec3i,
    neighbours: u32,
}

// The particles, in their original order.
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
// `sorted` is a copy of the particles in the order of their cells: sorted[i] is particles[order[i]].
@group(0) @binding(1) var<storage, read> order: array<u32>;
@group(0) @binding(2) var<storage, read> sorted: array<Particle>;
// For each cell, the start and the end of its particles in `sorted`.
@group(0) @binding(3) var<storage, read> ranges: array<vec2u>;

// Runs a thread for each sorted particle. It reads only the copy, so it can move the original without a race.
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
            // The cells along x are consecutive in `sorted`, so one loop covers them all. This also holds if the
            // first or the last is empty, because its empty range lies where its particles would be.
            let end = ranges[cell_index(vec3(last.x, y, z))].y;
            for (var other = ranges[cell_index(vec3(first.x, y, z))].x; other < end; other++) {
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
