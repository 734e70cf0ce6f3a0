// The second pass adds float weights as 64-bit integers, whose sum is the same in any order. The unit is
// `spare_bits` below the last bit of the cell's peak. Where that is infinite, the low word counts the
// weights of +inf instead, and the high word those of -inf.

#import core/u64
#import histogram/weights

const UPS_AMOUNT_WORDS = 2u;
const UPS_FINDS_PEAKS = false;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    let weight = ups_weight_at(index);
    let is_negative = weight >= 0x80000000u;
    let field = (weight >> 23u) & 0xffu;
    let peak_field = ups_peak_field(cell);
    if peak_field == 0xffu {
        return select(vec2u(), vec2u(vec2(!is_negative, is_negative)), field == 0xffu);
    }
    let significand = vec2((weight & 0x7fffffu) | (min(field, 1u) << 23u), 0u);
    let size = ups_shr64(ups_shl64(significand, ups_params.spare_bits), peak_field - max(field, 1u));
    return select(size, ups_sub64(vec2u(), size), is_negative);
}
