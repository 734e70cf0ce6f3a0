// What a reduction writes for each line, which is a row, a column, a segment or a run of equal keys. The kernels in
// lines.wgsl, segments.wgsl and by_key.wgsl all end in `ups_store_line_result`.

#import scan/operator
#import scan/store

// The line's total as it is, the index of its best element (argmin and argmax), or its bounding box.
#choice line_result: value, index, box

#if scan_operator == highest_score
#import reduce/extremes
#endif

// `start` is the index at which a segment or a run starts. It is zero for a line along an axis.
fn ups_store_line_result(line: u32, total: UpsValue, start: u32) {
    #if line_result == value
    let output = ups_as_output(ups_bare_item(total));
    for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
        ups_set_output_word(line, word, output[word]);
    }

    #elif line_result == index
    // Word 0 of the best candidate encodes its position in the whole input, and is zero if the line is empty. The
    // result is its position within the line, as a u32 or an i64, or all ones for an empty line.
    let element = (total[0] ^ ups_params.index_flip) - 1u;
    let index = vec2((element - start) / ups_params.index_stride % ups_params.index_period, 0u);
    for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
        ups_set_output_word(line, word, select(index[word], ~0u, total[0] == 0u));
    }

    #elif line_result == box
    // The first half of the scores are the components' minima, and the second half their maxima.
    for (var side = 0u; side < UPS_SCORES; side++) { // unroll
        let first = side * UPS_NUMBER_WORDS;
        let score = ups_number(total[first], total[first + UPS_NUMBER_WORDS - 1u]);
        let number = ups_number_of_score(score, select(0u, ~0u, 2u * side < UPS_SCORES));
        for (var word = 0u; word < UPS_NUMBER_WORDS; word++) { // unroll
            ups_set_output_word(line, first + word, ups_word_of_number(number, word));
        }
    }
    #endif
}
