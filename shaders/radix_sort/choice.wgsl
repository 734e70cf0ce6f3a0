// The route that a sort takes, as `choose.wgsl` leaves it.

#import radix_sort/curve

// Onesweep takes every digit of the keys.
const UPS_BY_DIGITS = 0u;
// Onesweep takes the two digits of the keys' buckets, and `finish.wgsl` does the rest. A key's bucket
// is its top bits, or its height on the curve.
const UPS_BY_TOP_BITS = 1u;
const UPS_BY_CURVE = 2u;

struct UpsChoice {
    route: u32,
    // It is kept here because a kernel has no binding left for the caller's.
    count: u32,
    reach: UpsReach,
    pieces: array<u32, UPS_CELLS>,
}
