// Computes the count of an output from the count of the input, on one thread. The result is
// ceil(count / divisor) * factor + addend, which covers a plain copy, results for each row, a count that was given in
// rows, and the sum of two counts.
//
// Parameters: `divisor` is not zero. The addend is `addend_limit`, or the word at `addend_word_at` clamped to that.

#import core/count

@group(0) @binding(2) var<storage, read> ups_addend_word: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_derived: array<u32>;

@compute @workgroup_size(1)
fn ups_derive_count() {
    var addend = ups_params.addend_limit;
    if ups_params.addend_word_at != UPS_NONE {
        addend = min(addend, ups_addend_word[ups_params.addend_word_at]);
    }
    ups_derived[ups_params.derived_at] = ups_div_ceil(ups_count(), ups_params.divisor) * ups_params.factor + addend;
}
