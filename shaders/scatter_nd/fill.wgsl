// Fills a run of words with a repeating pair.

struct UpsParams {
    first_workgroup: u32,
    words: u32,
    pair: vec2u,
    target_at: u32,
}

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
@group(0) @binding(2) var<storage, read_write> ups_target: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let word = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if word < ups_params.words {
        ups_target[ups_params.target_at + word] = ups_params.pair[word % 2u];
    }
}
