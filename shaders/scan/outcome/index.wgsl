// Where the best candidate lies within its line, as u32 or i64. An empty line gets all ones.

#import scan/operator
#import scan/output/*

fn ups_put_outcome(line: u32, total: UpsValue, start: u32) {
    let element = (total[0] ^ ups_params.index_flip) - 1u;
    let index = vec2((element - start) / ups_params.index_stride % ups_params.index_period, 0u);
    for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
        ups_set_output_word(line, word, select(index[word], ~0u, total[0] == 0u));
    }
}
