// Sets `output[i]` to `values[indices[i]]`, or to zeros if the index is past the values. Neighbouring threads take
// neighbouring words of the output, so the stores coalesce whatever the size of a value. Each of the three steps is a
// loop of its own, so that all its loads are in flight together.

#needs UPS_THREADS, UPS_ITEMS, UPS_VALUE_WORDS
#import core/count

@group(0) @binding(2) var<storage, read> ups_values: array<u32>;
@group(0) @binding(3) var<storage, read> ups_indices: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS * UPS_ITEMS + thread;
    let live_words = ups_count() * UPS_VALUE_WORDS;
    var indices: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let word = first + i * UPS_THREADS;
        indices[i] = UPS_NONE;
        if word < live_words {
            indices[i] = ups_indices[ups_params.indices_at + word / UPS_VALUE_WORDS];
        }
    }
    var words: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if indices[i] < ups_params.values_len {
            let word = (first + i * UPS_THREADS) % UPS_VALUE_WORDS;
            words[i] = ups_values[ups_params.values_at + indices[i] * UPS_VALUE_WORDS + word];
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if first + i * UPS_THREADS < live_words {
            ups_output[ups_params.output_at + first + i * UPS_THREADS] = words[i];
        }
    }
}
