// One level of reduce_segments.wgsl, whose items `$read` gives from `base` on.

#needs UpsClimb, $read
#import scan/fold as $side

// Takes in the items at both ends that fill no whole node, and goes on to the nodes between them.
fn $climb(below: UpsClimb, base: u32) -> UpsClimb {
    let bits = ups_params.fan_bits;
    let left_end = min(((below.first + (1u << bits) - 1u) >> bits) << bits, below.end);
    let right_start = max((below.end >> bits) << bits, left_end);
    let left = $side_fold(below.left, base + below.first, 1u, left_end - below.first);
    let right = $side_fold(ups_identity(), base + right_start, 1u, below.end - right_start);
    return UpsClimb(left_end >> bits, right_start >> bits, left, ups_combine(right, below.right));
}
