// Each element adds its weight.

#import histogram/weights

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = false;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    return vec2(ups_weight_at(index), 0u);
}
