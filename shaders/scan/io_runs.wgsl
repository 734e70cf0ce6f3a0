// Keeps the last element of each run of equal ones, and the run's length.

@group(0) @binding(4) var<storage, read_write> ups_extra: array<u32>;

fn ups_load(index: u32) -> UpsItem {
    let ends = ups_ends_run(index);
    return UpsItem(u32(ends), select(0u, index + 1u, ends));
}

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    if result[0] < ups_params.output_len {
        ups_keep(index, result[0], prefetched);
        ups_extra[ups_params.extra_at + result[0]] = index + 1u - result[1];
    }
}
