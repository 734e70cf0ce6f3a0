// A line's outcome is its total. `start` is where a segment or a run starts, or else zero.

#import scan/operator
#import scan/output/*

fn ups_put_outcome(line: u32, total: UpsValue, start: u32) {
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        ups_set_output_word(line, word, total[word]);
    }
}
