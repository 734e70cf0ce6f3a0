// Sets `output[i]` to `values[indices[i]]`, or to zeros if the index is past the values. Neighbouring threads take
// neighbouring words of the output, so the stores coalesce whatever the size of a value. Each of the three steps is a
// loop of its own, so that all its loads are in flight together.

#needs UPS_THREADS, UPS_ITEMS, UPS_VALUE_WORDS
#import core/count

@group(0) @binding(2) var<storage, read> ups_values: array<u32>;
// If this is not bound, each element takes its own index, which copies the live values.
@group(0) @binding(3) var<storage, read> ups_indices: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output: array<u32>;

const UPS_GATHERED_WORDS = UPS_THREADS * UPS_ITEMS;

// Gathers this thread's words of a tile, which lie UPS_THREADS apart from `first` on.
fn ups_gather_words(first: u32, live_words: u32) {
    var indices: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        indices[i] = min(first + i * UPS_THREADS, live_words - 1u) / UPS_VALUE_WORDS;
    }
    if ups_params.indices_at != UPS_NONE {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            indices[i] = ups_indices[ups_params.indices_at + indices[i]];
        }
    }
    var words: array<u32, UPS_ITEMS>;
    if ups_params.values_len > 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let value_at = ups_params.values_at + min(indices[i], ups_params.values_len - 1u) * UPS_VALUE_WORDS;
            words[i] = ups_values[value_at + (first + i * UPS_THREADS) % UPS_VALUE_WORDS];
        }
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let exists = indices[i] < ups_params.values_len;
        if (first + i * UPS_THREADS < live_words) & (exists | (ups_params.skips_missing == 0u)) {
            ups_output[ups_params.output_at + first + i * UPS_THREADS] = select(0u, words[i], exists);
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let live_words = ups_count() * UPS_VALUE_WORDS;
    let tiles = ups_div_ceil(live_words, UPS_GATHERED_WORDS);
    for (var tile = ups_params.first_workgroup + group.x; tile < tiles; tile += ups_params.workgroups) {
        ups_gather_words(tile * UPS_GATHERED_WORDS + thread, live_words);
    }
}
