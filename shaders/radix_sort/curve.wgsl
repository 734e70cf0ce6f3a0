// A map from keys to heights that keeps their order, and spreads a sample of them evenly. It joins
// straight pieces, one for each of the equal cells into which it cuts the keys from a ceiling down.

#needs UPS_CELL_BITS
#import radix_sort/elements

const UPS_CELLS = 1u << UPS_CELL_BITS;
// The curve rises by less than this many steps, which the cells share.
const UPS_STEPS = 0x10000u;

// Sortable keys outside it count as its ends.
struct UpsReach {
    floor: UpsKey,
    ceiling: UpsKey,
    // The leading zeros of their difference, or fewer.
    spare_bits: u32,
}

// How far below the ceiling a sortable key lies, as a fraction of 2^32. Its high bits are its cell.
fn ups_depth(reach: UpsReach, key: UpsKey) -> u32 {
    var within = key;
    if ups_key_is_less(key, reach.floor) {
        within = reach.floor;
    }
    if ups_key_is_less(reach.ceiling, key) {
        within = reach.ceiling;
    }
    return ups_high_word(ups_key_shifted_up(ups_key_minus(reach.ceiling, within), reach.spare_bits));
}

fn ups_cell(depth: u32) -> u32 {
    return depth >> (32u - UPS_CELL_BITS);
}

// A cell's piece of the curve: the steps of the cells above it, and its own.
fn ups_piece(above: u32, own: u32) -> u32 {
    return above * UPS_STEPS + own;
}

// A key's bucket is the top bits of its height. Counting from the ceiling down gives the last bucket
// to the last key, which pads tiles.
fn ups_height(piece: u32, depth: u32) -> u32 {
    let within_cell = (depth >> (16u - UPS_CELL_BITS)) % UPS_STEPS;
    return ~(piece + within_cell * (piece % UPS_STEPS));
}
