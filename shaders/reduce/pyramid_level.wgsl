// A template for one step up the pyramid of segments.wgsl. That file has one copy for the elements and one for the
// nodes, which lie in different buffers.

// `$read(index)` returns an item of the level.
#needs UpsClimb, $read
#import reduce/fold as $side

// Combines the items at each end of the range that do not fill a whole node of the next level. Returns the range of
// the nodes that cover the rest. The level's items start at `base`.
fn $climb(below: UpsClimb, base: u32) -> UpsClimb {
    let bits = ups_params.fan_bits;
    let left_end = min(((below.first + (1u << bits) - 1u) >> bits) << bits, below.end);
    let right_start = max((below.end >> bits) << bits, left_end);
    let left = $side_fold(below.left, base + below.first, 1u, left_end - below.first);
    let right = $side_fold(ups_identity(), base + right_start, 1u, below.end - right_start);
    return UpsClimb(left_end >> bits, right_start >> bits, left, ups_combine(right, below.right));
}
