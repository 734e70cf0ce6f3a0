// Each element counts once.

const UPS_AMOUNT_WORDS = 1u;
const UPS_FINDS_PEAKS = false;

fn ups_amount(index: u32, cell: u32) -> vec2u {
    return vec2(1u, 0u);
}
