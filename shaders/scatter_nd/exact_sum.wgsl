// Arithmetic for the means of integers and of 16-bit floats. Summed in their own type, integers would overflow, and the
// floats would overflow or stop growing. So each element becomes an integer, its "term", and the terms are added
// exactly. Only the final division rounds, and the order of the additions does not matter.
//
// An exact sum is an unsigned integer of UPS_SUM_WORDS words, two or three, which leaves room for 2^32 terms. It is
// passed as a vec3u, low word first. The bits UPS_SUM_FLAGS of its third word are not part of the number: they are
// flags, which are combined by OR. A bfloat16 needs a far longer sum, which bfloat_sum.wgsl has.
//
// add_exactly.wgsl makes the sums, and mean.wgsl divides them.

#needs UPS_SUM_WORDS
#needs UpsSum, UPS_SUM_FLAGS, ups_add_sums, ups_term, ups_mean_of  // Each alternative below declares or imports these.
#import core/u64

// Whether the elements are integers, f16 or bfloat16.
#choice scatter_exact_term: integer, half, bfloat

#if scatter_exact_term == bfloat

#import scatter_nd/bfloat_sum

#else

alias UpsSum = vec3u;

fn ups_add_sums(a: vec3u, b: vec3u) -> vec3u {
    let low = ups_add64(a.xy, b.xy);
    let high = a.z + (b.z & ~UPS_SUM_FLAGS) + u32(ups_less64(low, a.xy));
    return vec3(low, high | (b.z & UPS_SUM_FLAGS));
}

// Divides a sum, without its flags, by its number of terms. Returns the quotient in xy, which fits 64 bits because
// every term does, and the remainder in z.
fn ups_divide_sum(sum: vec3u, terms: u32) -> vec3u {
    if sum.z == 0u {
        return ups_divide64(sum.xy, terms, 0u);
    }
    let upper = ups_divide64(sum.yz, terms, 0u);
    let lower = ups_divide64(vec2(sum.x, upper.z), terms, 0u);
    return vec3(lower.x, upper.x, lower.z);
}

#endif

#if scatter_exact_term == integer

#import core/arithmetic/integer

const UPS_SUM_FLAGS = 0u;

// Returns an integer's term. A signed integer is offset by half its range, so that no term is negative.
fn ups_term(value: vec2u) -> vec3u {
    return vec3(value ^ UPS_LEAST, 0u);
}

// Returns the mean of `terms` integers, rounded down, with the offset removed.
fn ups_mean_of(sum: vec3u, terms: u32) -> vec2u {
    return ups_divide_sum(sum, terms).xy ^ UPS_LEAST;
}

#elif scatter_exact_term == half

#import scatter_nd/sum_flags

// A finite f16 is a whole number of steps of 2^-24, and its magnitude is less than 2^40 steps. Adding this offset
// of 2^40 therefore makes it a positive integer.
const UPS_HALF_OFFSET = vec2(0u, 1u << 8u);

// Returns an f16's term.
fn ups_term(value: vec2u) -> vec3u {
    let field = ups_field(value);
    let is_negative = ups_is_negative(value);
    let finite = ups_shl64((value & ~UPS_LEAST) | (UPS_UNIT * min(field, 1u)), max(field, 1u) - 1u);
    let steps = select(finite, vec2u(), field == UPS_TOP_FIELD);
    let term = select(ups_add64(UPS_HALF_OFFSET, steps), ups_sub64(UPS_HALF_OFFSET, steps), is_negative);
    return vec3(term, ups_flags_of(value));
}

// Returns the mean of `terms` f16 values, rounded once, to nearest even.
fn ups_mean_of(sum: vec3u, terms: u32) -> vec2u {
    let biased = ups_divide_sum(vec3(sum.xy, sum.z & ~UPS_SUM_FLAGS), terms);
    let is_negative = ups_less64(biased.xy, UPS_HALF_OFFSET);
    // The magnitude of the mean is `steps + rest / terms`.
    var steps = ups_sub64(biased.xy, UPS_HALF_OFFSET);
    var rest = biased.z;
    if is_negative {
        steps = ups_sub64(ups_sub64(UPS_HALF_OFFSET, biased.xy), vec2(u32(rest != 0u), 0u));
        rest = (terms - rest) % terms;
    }
    // Two extra bits tell the rounding whether the fraction is zero, less than a half, a half, or more than a half.
    let quarters = select(0u, 1u + u32(rest >= terms - rest) + u32(rest > terms - rest), rest != 0u);
    let size = ups_round(UpsUnpacked(ups_shl64(steps, 2u) | vec2(quarters, 0u), UPS_BIAS + 63 - 26));
    return ups_flagged_mean(size, is_negative, sum.z);
}

#endif
