// A piecewise-linear estimate of the keys' cumulative distribution function (CDF). It maps a sortable key to its
// *quantile*, as a fraction of 2^32. The map never decreases, so buckets of quantiles keep the keys' order, and they
// are about equally full even where the keys' own top bits are not, as with floats and timestamps.
//
// The estimate covers a range of keys, which is cut into equal intervals with one straight piece each.
// `sampler.wgsl` fits the pieces. Everything is measured from the top of the range downwards, so that the highest
// possible key, which pads partial tiles, falls exactly into the last bucket.

#needs UPS_CDF_INTERVAL_BITS
#import radix_sort/elements

const UPS_CDF_INTERVALS = 1u << UPS_CDF_INTERVAL_BITS;
// The pieces share out fewer than this many steps, each of which is one bucket.
const UPS_CDF_STEPS = 0x10000u;

// The sortable keys that the estimate covers. A key outside the range counts as the nearer end.
struct UpsCdfRange {
    floor: UpsKey,
    ceiling: UpsKey,
    // A left shift by this many bits scales the range's width up to the width of a key, or less.
    spare_bits: u32,
}

// Returns how far a sortable key lies below the ceiling, as a fraction of 2^32. The high bits are its interval.
fn ups_depth(range: UpsCdfRange, key: UpsKey) -> u32 {
    var within = key;
    if ups_key_is_less(key, range.floor) {
        within = range.floor;
    }
    if ups_key_is_less(range.ceiling, key) {
        within = range.ceiling;
    }
    return ups_high_word(ups_key_shifted_up(ups_key_minus(range.ceiling, within), range.spare_bits));
}

fn ups_interval_of(depth: u32) -> u32 {
    return depth >> (32u - UPS_CDF_INTERVAL_BITS);
}

// Packs an interval's piece: the steps of all the intervals above it in the high half, and its own in the low half.
fn ups_piece(steps_above: u32, own_steps: u32) -> u32 {
    return steps_above * UPS_CDF_STEPS + own_steps;
}

// Interpolates within the piece of the interval that holds `depth`.
fn ups_quantile(piece: u32, depth: u32) -> u32 {
    let within_interval = (depth >> (16u - UPS_CDF_INTERVAL_BITS)) % UPS_CDF_STEPS;
    return ~(piece + within_interval * (piece % UPS_CDF_STEPS));
}
