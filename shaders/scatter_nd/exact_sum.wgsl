// An exact sum is an unsigned integer of UPS_SUM_WORDS words, two or three, which leaves room for 2^32 terms.
// It travels as a vec3u, low word first. The bits UPS_SUM_FLAGS of its third word are flags, which are ORed.

#needs UPS_SUM_WORDS, UPS_SUM_FLAGS
#import core/u64

fn ups_add_sums(a: vec3u, b: vec3u) -> vec3u {
    let low = ups_add64(a.xy, b.xy);
    let high = a.z + (b.z & ~UPS_SUM_FLAGS) + u32(ups_less64(low, a.xy));
    return vec3(low, high | (b.z & UPS_SUM_FLAGS));
}

// Divides a sum without flags by its number of terms, so the quotient fits 64 bits. The remainder is in z.
fn ups_divide_sum(sum: vec3u, terms: u32) -> vec3u {
    if sum.z == 0u {
        return ups_divide64(sum.xy, terms, 0u);
    }
    let upper = ups_divide64(sum.yz, terms, 0u);
    let lower = ups_divide64(vec2(sum.x, upper.z), terms, 0u);
    return vec3(lower.x, upper.x, lower.z);
}
