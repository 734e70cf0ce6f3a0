// The live lengths of two arrays: `count`, and a second one that is given in the same way.

#import core/count

@group(0) @binding(9) var<storage, read> ups_second_word: array<u32>;

fn ups_second_count() -> u32 {
    if ups_params.second_word_at == UPS_NONE {
        return ups_params.second_limit;
    }
    return min(ups_second_word[ups_params.second_word_at], ups_params.second_limit);
}
