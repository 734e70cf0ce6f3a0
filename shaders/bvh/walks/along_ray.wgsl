// The walk along a ray. The importer must also give the `node` and the `capacity` of walk.wgsl.

#needs $test  // fn(primitive: u32, ray: UpsBvhRay) -> f32: the `t` of a hit, or a negative number for a miss.
#import bvh/walks/ray
#import bvh/walks/walk as $tree: distance = $distance_of, visit = $visit_leaf,
    KEEPS_DISTANCES = false, DESCENTS = 3u

var<private> $ray: UpsBvhRay;
var<private> $slabs: UpsBvhSlabs;
var<private> $takes_any: bool;

fn $distance_of(node: UpsBvhNode) -> u32 {
    return ups_bvh_distance_along(node, $slabs);
}

fn $visit_leaf(leaf: UpsBvhCandidate) -> bool {
    var ray = $ray;
    ray.t_max = bitcast<f32>($tree_limit.distance);
    let t = $test(leaf.primitive, ray);
    return !(t >= ray.t_min && $tree_offer(ups_bvh_tested(leaf.primitive, t)) && $takes_any);
}

// Returns the closest hit or, if `takes_any`, the first that the walk meets.
fn $cast(ray: UpsBvhRay, takes_any: bool) -> UpsBvhFound {
    $tree_limit = ups_bvh_limit_of(ray.t_max);
    if !ups_bvh_is_valid_ray(ray) | ($tree_limit.primitive != UPS_BVH_NONE) {
        return UpsBvhFound(UPS_BVH_NONE, ray.t_max);
    }
    $slabs = ups_bvh_slabs_of(ray);
    $ray = UpsBvhRay(ray.origin, $slabs.t_min, ray.direction, ray.t_max);
    $takes_any = takes_any;
    $tree_walk();
    return UpsBvhFound($tree_limit.primitive, bitcast<f32>($tree_limit.distance));
}
