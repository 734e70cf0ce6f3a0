// Keeps the elements whose flag is not zero.

@group(0) @binding(4) var<storage, read> ups_extra: array<u32>;

fn ups_load(index: u32) -> UpsItem {
    return UpsItem(u32(ups_extra[ups_params.extra_at + index] != 0u));
}

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    if result[0] < ups_params.output_len {
        ups_keep(index, result[0], prefetched);
    }
}
