// The walk over all that overlaps a box. The importer must also give the `node` and the `capacity` of walk.wgsl.

#needs $test  // fn(primitive: u32) -> bool: handles a primitive, and returns whether to go on.
#import bvh/walks/walk as $tree: distance = $distance_of, visit = $visit_leaf,
    KEEPS_DISTANCES = false, DESCENTS = 1u
#import bvh/walks/candidate

var<private> $lower: vec3f;
var<private> $upper: vec3f;

fn $distance_of(node: UpsBvhNode) -> u32 {
    return ups_bvh_distance_to_box(node, $lower, $upper);
}

fn $visit_leaf(leaf: UpsBvhCandidate) -> bool {
    return $test(leaf.primitive);
}

// Visits each primitive below the index `end` whose box overlaps or touches the given one. All distances are zero, so
// the limit's rule for ties is what leaves out the higher primitives.
fn $visit_below(lower: vec3f, upper: vec3f, end: u32) {
    $lower = lower;
    $upper = upper;
    $tree_limit = UpsBvhCandidate(0u, end);
    $tree_walk();
}
