// What the stores of one result for each element share.

#needs UPS_OUTPUT_WORDS
#import scan/operator

override UPS_INCLUSIVE: bool;

@group(0) @binding(3) var<storage, read_write> ups_output: array<u32>;

fn ups_prefetch(index: u32) -> u32 {
    return 0u;
}

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
        ups_output[ups_params.output_at + index * UPS_OUTPUT_WORDS + word] = result[word];
    }
}
