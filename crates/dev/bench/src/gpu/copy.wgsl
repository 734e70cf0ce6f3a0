// Copies a buffer, with one 16-byte vector for each thread. This is the fastest way that we have found to read and
// write every element once, so the benchmark takes it as the limit of the memory's speed.

override THREADS: u32;

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> copy: array<vec4u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let index = id.y * grid.x * THREADS + id.x;
    if index < arrayLength(&copy) {
        copy[index] = source[index];
    }
}
