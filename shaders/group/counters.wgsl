// Two small kernels that write arrays with an entry for each group. Their count is that of the groups.

#import group/stream

@group(0) @binding(2) var<storage, read_write> ups_counters: array<u32>;
@group(0) @binding(3) var<storage, read> ups_total: array<u32>;

// Sets each group's `words` words to zero.
@compute @workgroup_size(UPS_THREADS)
fn ups_clear_counters(ids: UpsStreamIds) {
    let words = ups_count() * ups_params.words;
    for (var first = ups_stream_start(ids); first < words; first += ups_stream_step()) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if first + i * UPS_THREADS < words {
                ups_counters[ups_params.counters_at + first + i * UPS_THREADS] = 0u;
            }
        }
    }
}

// Ends the groups' offsets: writes the total of their sizes to the `words` words after them, as far as the array goes.
@compute @workgroup_size(UPS_THREADS)
fn ups_end_offsets(ids: UpsStreamIds) {
    let tail = ups_part(UpsSpan(0u, ups_params.len), ups_count(), ups_params.words);
    for (var done = ups_stream_start(ids); done < tail.len; done += ups_stream_step()) {
        ups_counters[ups_params.counters_at + tail.first + done] = ups_total[ups_params.total_at];
    }
}
