// Fills a range of words with a repeating pair of words, which covers elements of up to 64 bits. Each thread writes one
// word.
//
// Parameters: `words` is the length, `target_at` is the first word, `pair` is the pattern, and `first_workgroup` is the
// number of the dispatch's first workgroup, which is not 0 if a long fill is cut into several dispatches.

#needs UPS_THREADS

@group(0) @binding(2) var<storage, read_write> ups_target: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let word = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if word < ups_params.words {
        ups_target[ups_params.target_at + word] = ups_params.pair[word % 2u];
    }
}
