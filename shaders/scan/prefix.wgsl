// What the stores of one result for each element share.

#import scan/operator
#import scan/output/*
#import scan/extent/*

override UPS_INCLUSIVE: bool;

fn ups_store(index: u32, result: UpsItem) {
    if ups_has_result(index) {
        for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
            ups_set_output_word(index, word, result[word]);
        }
    }
}
