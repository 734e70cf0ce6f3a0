// Fills a run of words with a repeating pair.

#needs UPS_THREADS

@group(0) @binding(2) var<storage, read_write> ups_target: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let word = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if word < ups_params.words {
        ups_target[ups_params.target_at + word] = ups_params.pair[word % 2u];
    }
}
