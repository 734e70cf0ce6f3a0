// Copies a run of words.

struct UpsParams {
    first_workgroup: u32,
    words: u32,
    source_at: u32,
    copy_at: u32,
}

@group(0) @binding(0) var<uniform> ups_params: UpsParams;
@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_copy: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_copy_words(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS * UPS_ITEMS + thread;
    var words: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        words[i] = ups_source[ups_params.source_at + min(first + i * UPS_THREADS, ups_params.words - 1u)];
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if first + i * UPS_THREADS < ups_params.words {
            ups_copy[ups_params.copy_at + first + i * UPS_THREADS] = words[i];
        }
    }
}
