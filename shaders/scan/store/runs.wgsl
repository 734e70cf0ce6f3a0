// The last element of each run, and the run's length.

#import scan/keep

@group(0) @binding(4) var<storage, read_write> ups_lengths: array<u32>;

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    if result[0] < ups_params.room {
        ups_keep(index, result[0], prefetched);
        ups_lengths[ups_params.lengths_at + result[0]] = index + 1u - result[1];
    }
}
