// The exact sums of exact_sum.wgsl, for bfloat16.
//
// A finite bfloat16 is a whole number of steps of 2^-133, and its magnitude is less than 2^261 steps. So 2^32 terms and
// a sign take 294 bits. A sum has ten words, low word first, and is in two's complement. The number starts at bit 3, so
// that no carry reaches the three bits below it. Those hold the flags of sum_flags.wgsl, shifted down.

#needs UPS_SUM_WORDS
#import core/u64
#import scatter_nd/sum_flags

alias UpsSum = array<u32, UPS_SUM_WORDS>;

const UPS_FLAG_BITS_IN_SUM = 3u;
const UPS_FLAGS_SHIFT = 32u - UPS_FLAG_BITS_IN_SUM;
// The flags' bits in word 0.
const UPS_LOW_FLAGS = UPS_SUM_FLAGS >> UPS_FLAGS_SHIFT;

// Negates a sum without flags if `negates` is set.
fn ups_negated_if(sum: UpsSum, negates: bool) -> UpsSum {
    var result: UpsSum;
    var carry = u32(negates);
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        result[word] = select(sum[word], ~sum[word], negates) + carry;
        carry &= u32(result[word] == 0u);
    }
    return result;
}

fn ups_add_sums(a: UpsSum, b: UpsSum) -> UpsSum {
    var sum = a;
    var addend = b;
    sum[0] |= b[0] & UPS_LOW_FLAGS;
    addend[0] &= ~UPS_LOW_FLAGS;
    var carry = 0u;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        let total = ups_add64(ups_add64(vec2(sum[word], 0u), vec2(addend[word], 0u)), vec2(carry, 0u));
        sum[word] = total.x;
        carry = total.y;
    }
    return sum;
}

// Returns a bfloat16's term. An infinity or a NaN adds a number too, but its flags make that irrelevant.
fn ups_term(value: vec2u) -> UpsSum {
    let field = ups_field(value);
    let lowest_bit = max(field, 1u) - 1u + UPS_FLAG_BITS_IN_SUM;
    let pair = ups_shl64((value & ~UPS_LEAST) | (UPS_UNIT * min(field, 1u)), lowest_bit % 32u);
    var magnitude: UpsSum;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        magnitude[word] = select(select(0u, pair.y, word == lowest_bit / 32u + 1u), pair.x, word == lowest_bit / 32u);
    }
    var term = ups_negated_if(magnitude, ups_is_negative(value));
    term[0] |= ups_flags_of(value) >> UPS_FLAGS_SHIFT;
    return term;
}

// Returns the mean of `terms` bfloat16 values, rounded once, to nearest even.
fn ups_mean_of(sum: UpsSum, terms: u32) -> vec2u {
    var number = sum;
    number[0] &= ~UPS_LOW_FLAGS;
    let is_negative = sum[UPS_SUM_WORDS - 1u] >= 0x80000000u;
    var magnitude = ups_negated_if(number, is_negative);
    // Find the highest word that is not zero, in z, and the two below it. The rest only counts as zero or not.
    var window = vec3u();
    var top = vec3u();
    var top_word = 0u;
    var passed = 0u;
    var rest = 0u;
    for (var word = 0u; word < UPS_SUM_WORDS; word++) { // unroll
        passed |= window.x;
        window = vec3(window.yz, magnitude[word]);
        top = select(top, window, window.z != 0u);
        top_word = select(top_word, word, window.z != 0u);
        rest = select(rest, passed, window.z != 0u);
    }
    // The top 64 bits leave a quotient of at least 32 bits, so what lies below them can only break a tie.
    let zeros = countLeadingZeros(top.z) % 32u;
    let lower = ups_shl64(top.xy, zeros);
    let quotient = ups_divide64(vec2(lower.y, ups_shl64(top.yz, zeros).y), terms, 0u);
    let sticky = vec2(u32((rest | lower.x | quotient.z) != 0u), 0u);
    // The quotient's unit is 2 to this power.
    let exponent = 32 * (i32(top_word) - 1) - i32(zeros + UPS_FLAG_BITS_IN_SUM) - 133;
    let size = ups_round(UpsUnpacked(quotient.xy | sticky, UPS_BIAS + 63 + exponent));
    return ups_flagged_mean(size, is_negative, sum[0] << UPS_FLAGS_SHIFT);
}
