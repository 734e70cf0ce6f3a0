// What all walks share: how they compare primitives, what their stacks hold, and the distances to a box.
//
// A walk keeps distances as the bits of floats that are not negative. Those order as the floats do, and can also hold
// infinity, which a shader compiler may assume away in a float.

#import bvh/node
#import bvh/coordinates

// The distance of a box that a query misses. It is past every limit.
const UPS_BVH_MISSED = 0xffffffffu;
// The primitive of a query that has found none.
const UPS_BVH_NONE = 0xffffffffu;
const UPS_BVH_INFINITY = 0x7f800000u;
const UPS_BVH_STACK = UPS_BVH_MAX_HEIGHT + 1u;
const UPS_BVH_TO_LEAF = 0x80000000u;

struct UpsBvhCandidate {
    distance: u32,
    primitive: u32,
}

struct UpsBvhStep {
    distance: u32,
    // The index of a pair's first node, or a primitive with UPS_BVH_TO_LEAF set.
    goal: u32,
}

// The result of a walk to the closest primitive.
struct UpsBvhFound {
    // The primitive, or UPS_BVH_NONE.
    primitive: u32,
    // What the test returned for that primitive.
    distance: f32,
}

// Equal distances go to the lower primitive, so that no result depends on the shape of the tree.
fn ups_bvh_is_closer(a: UpsBvhCandidate, b: UpsBvhCandidate) -> bool {
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.primitive < b.primitive));
}

// Returns the limit that admits every distance up to and including `distance`. A negative one or NaN admits nothing.
fn ups_bvh_limit_of(distance: f32) -> UpsBvhCandidate {
    let bits = select(bitcast<u32>(distance), 0u, bitcast<u32>(distance) == 0x80000000u);
    if bits > UPS_BVH_INFINITY {
        return UpsBvhCandidate(0u, 0u);
    }
    return UpsBvhCandidate(bits, UPS_BVH_NONE);
}

// Returns the candidate for the result of a test, which is negative or NaN for a miss.
fn ups_bvh_tested(primitive: u32, distance: f32) -> UpsBvhCandidate {
    let limit = ups_bvh_limit_of(distance);
    return UpsBvhCandidate(select(UPS_BVH_MISSED, limit.distance, limit.primitive == UPS_BVH_NONE), primitive);
}

// Returns the squared distance from a point to a node's box. For a point in a leaf, that is the distance to it.
fn ups_bvh_distance_to_point(node: UpsBvhNode, point: vec3f) -> u32 {
    let gap = max(max(node.lower - point, point - node.upper), vec3(0.0));
    return bitcast<u32>(fma(gap.x, gap.x, fma(gap.y, gap.y, gap.z * gap.z)));
}

// Returns zero if a box overlaps or touches a node's, and otherwise UPS_BVH_MISSED.
fn ups_bvh_distance_to_box(node: UpsBvhNode, lower: vec3f, upper: vec3f) -> u32 {
    return select(UPS_BVH_MISSED, 0u, all((node.lower <= upper) & (lower <= node.upper)));
}
