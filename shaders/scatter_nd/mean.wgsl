// The last kernel of a mean: divides each cell's sum by its number of terms, with one thread per cell. The terms
// are the updates of the cell's row and, unless the scatter is `from_identity`, the cell's original value. A cell
// without updates is left as it is.
//
// The parameters are `MeanParams` in crates/scatter-nd/src/kernels.rs.

#needs UPS_THREADS
#import core/target

// Where the sum of a cell's updates is: in the cell itself (f32 and f64), or in an exact sum (all other types).
#choice scatter_mean_sum: in_place, exact

// The number of tuples that picked each row, from the first row of the target's window on.
@group(0) @binding(2) var<storage, read> ups_counts: array<u32>;

#if scatter_mean_sum == in_place

#import core/arithmetic/float

// Returns the mean of a cell that already holds its sum.
fn ups_average(cell: u32, terms: u32) -> vec2u {
    return ups_divide(ups_load_cell(cell), terms);
}

#elif scatter_mean_sum == exact

#needs UPS_SUM_WORDS
#import scatter_nd/exact_sum

// The sums of the updates that add_exactly.wgsl has made, UPS_SUM_WORDS words for each cell.
@group(0) @binding(3) var<storage, read> ups_sums: array<u32>;

// Returns the mean of a cell that still holds its original value.
fn ups_average(cell: u32, terms: u32) -> vec2u {
    var sum: UpsSum;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        sum[word] = ups_sums[ups_params.sums_at + cell * UPS_SUM_WORDS + word];
    }
    if ups_params.own_terms != 0u {
        sum = ups_add_sums(sum, ups_term(ups_load_cell(cell)));
    }
    return ups_mean_of(sum, terms);
}

#endif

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
