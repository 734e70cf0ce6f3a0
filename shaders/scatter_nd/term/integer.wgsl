// An integer as a term of an exact sum. A signed one is first raised by half its range, so that no term is
// negative, and the mean is lowered again.

#import core/arithmetic/integer
#import scatter_nd/exact_sum

const UPS_SUM_FLAGS = 0u;

fn ups_term(value: vec2u) -> vec3u {
    return vec3(value ^ UPS_LEAST, 0u);
}

// The mean rounds down.
fn ups_mean_of(sum: vec3u, terms: u32) -> vec2u {
    return ups_divide_sum(sum, terms).xy ^ UPS_LEAST;
}
