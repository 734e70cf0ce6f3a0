// The mean of an integer or an f16. The cell still holds its original value, and the updates have an exact sum.

#needs UPS_SUM_WORDS
#import core/target/*
#import scatter_nd/exact_sum
#import scatter_nd/term/*

@group(0) @binding(3) var<storage, read> ups_sums: array<u32>;

fn ups_average(cell: u32, terms: u32) -> vec2u {
    var sum: vec3u;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        sum[word] = ups_sums[ups_params.sums_at + cell * UPS_SUM_WORDS + word];
    }
    if ups_params.own_terms != 0u {
        sum = ups_add_sums(sum, ups_term(ups_load_cell(cell)));
    }
    return ups_mean_of(sum, terms);
}
