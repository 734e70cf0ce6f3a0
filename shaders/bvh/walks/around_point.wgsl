// The walk outward from a point. The importer must also give the `node` and the `capacity` of walk.wgsl.

#needs $test  // fn(primitive: u32, point: vec3f) -> f32: the squared distance, or a negative number to pass it over.
#import bvh/walks/walk as $tree: distance = $distance_of, visit = $visit_leaf,
    KEEPS_DISTANCES = false, DESCENTS = 1u
#import bvh/walks/candidate

var<private> $point: vec3f;

fn $distance_of(node: UpsBvhNode) -> u32 {
    return ups_bvh_distance_to_point(node, $point);
}

fn $visit_leaf(leaf: UpsBvhCandidate) -> bool {
    _ = $tree_offer(ups_bvh_tested(leaf.primitive, $test(leaf.primitive, $point)));
    return true;
}

// Returns the closest primitive whose squared distance is at most `most_squared`.
fn $closest(point: vec3f, most_squared: f32) -> UpsBvhFound {
    $tree_limit = ups_bvh_limit_of(most_squared);
    if !ups_bvh_are_finite(bitcast<vec3u>(point)) | ($tree_limit.primitive != UPS_BVH_NONE) {
        return UpsBvhFound(UPS_BVH_NONE, most_squared);
    }
    $point = point;
    $tree_walk();
    return UpsBvhFound($tree_limit.primitive, bitcast<f32>($tree_limit.distance));
}
