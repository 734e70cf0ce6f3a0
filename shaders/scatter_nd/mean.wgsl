// Divides each sum by its number of terms: the row's tuples, and perhaps the value that was there before.

#needs UPS_THREADS
#import core/target/*
#import scatter_nd/average/*

@group(0) @binding(2) var<storage, read> ups_counts: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_mean(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if cell >= ups_params.target_len {
        return;
    }
    let tuples = ups_counts[ups_params.counts_at + (ups_params.first_column + cell) / ups_params.width];
    if tuples > 0u {
        ups_store_cell(cell, ups_average(cell, tuples + ups_params.own_terms));
    }
}
