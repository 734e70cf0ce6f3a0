// Tests coordinates by their bits, because shader compilers may assume that there is no NaN or infinity.

const UPS_BVH_EXPONENT = 0x7f800000u;

fn ups_bvh_are_finite(bits: vec3u) -> bool {
    return all((bits & vec3(UPS_BVH_EXPONENT)) != vec3(UPS_BVH_EXPONENT));
}

// Returns the coordinates with subnormals and -0 as +0. A GPU may flush subnormals in `min` and `max`, which would
// leave a child's box outside its parent's.
fn ups_bvh_flushed(bits: vec3u) -> vec3f {
    return bitcast<vec3f>(select(bits, vec3(0u), (bits & vec3(UPS_BVH_EXPONENT)) == vec3(0u)));
}
