// Computes the count of an output from the count of the input, on one thread. Each row of `divisor` live elements has
// `factor` results, and an addend comes on top. That covers a plain copy, results for each row, a count that was given
// in rows, and the sum of two counts. `OutputCount::limit` is the same formula on the host.
//
// Parameters:
// - `divisor` and `least_rest` are not zero.
// - A last row that is only partly live has results if it has `least_rest` live elements. If `is_cut` is set, it has no
//   more results than live elements.
// - The addend is `addend_limit`, or the word at `addend_word_at` clamped to that.

#import core/count

@group(0) @binding(2) var<storage, read> ups_addend_word: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_derived: array<u32>;

@compute @workgroup_size(1)
fn ups_derive_count() {
    var addend = ups_params.addend_limit;
    if ups_params.addend_word_at != UPS_NONE {
        addend = min(addend, ups_addend_word[ups_params.addend_word_at]);
    }
    let rest = ups_count() % ups_params.divisor;
    if rest >= ups_params.least_rest {
        addend += select(ups_params.factor, min(rest, ups_params.factor), ups_params.is_cut != 0u);
    }
    ups_derived[ups_params.derived_at] = ups_count() / ups_params.divisor * ups_params.factor + addend;
}
