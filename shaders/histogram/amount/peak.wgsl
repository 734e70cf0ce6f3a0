// The first pass over float weights finds each cell's peak: its weight of the largest size.

#import histogram/weights

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = true;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    return vec2(ups_weight_at(index) & 0x7fffffffu, 0u);
}
