// The lowest of each component, and then the highest; see element/box.wgsl.

#needs UPS_CLAIMS
#import scan/operator
#import scan/ordinal
#import scan/output/*

fn ups_put_outcome(line: u32, total: UpsValue, start: u32) {
    for (var side = 0u; side < UPS_CLAIMS; side++) { // unroll
        let first = side * UPS_NUMBER_WORDS;
        let claim = ups_number(total[first], total[first + UPS_NUMBER_WORDS - 1u]);
        let number = ups_claimant(claim, select(0u, ~0u, 2u * side < UPS_CLAIMS));
        for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
            ups_set_output_word(line, first + word, ups_word_of_number(number, word));
        }
    }
}
