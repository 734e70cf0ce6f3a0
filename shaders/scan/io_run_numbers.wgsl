// Gives each element the number of runs that end before it.

fn ups_load(index: u32) -> UpsItem {
    return UpsItem(u32(ups_ends_run(index)));
}

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    return before;
}

fn ups_prefetch(index: u32) -> u32 {
    return 0u;
}

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    ups_output[ups_params.output_at + index] = result[0];
}
