// The live length of a second array, for the two kernels here that read two arrays. `ups_count()` gives the length
// of a search's probes or a merge's `a`, and `ups_second_count()` gives that of the sorted keys or of `b`. It takes
// the parameters of `Counts`.

#import core/count

// Holds the second count, if the caller gave it on the GPU.
@group(0) @binding(9) var<storage, read> ups_second_word: array<u32>;

fn ups_second_count() -> u32 {
    if ups_params.second_word_at == UPS_NONE {
        return ups_params.second_limit;
    }
    return min(ups_second_word[ups_params.second_word_at], ups_params.second_limit);
}
