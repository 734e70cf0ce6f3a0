// A ray, and its test against a box. The test errs towards a hit, so that rounding cannot hide a primitive whose own
// test would pass (Ize, "Robust BVH Ray Traversal", 2013).

#import bvh/walks/candidate

// The points `origin + t * direction` for `t` from `t_min` to `t_max`.
struct UpsBvhRay {
    origin: vec3f,
    t_min: f32,
    direction: vec3f,
    t_max: f32,
}

// A ray that is ready for the slab test.
struct UpsBvhSlabs {
    // The origins from which a box's lower and upper faces are measured.
    for_lower: vec3f,
    for_upper: vec3f,
    inverse: vec3f,
    t_min: f32,
}

// A smaller component of a direction counts as zero.
const UPS_BVH_LEAST_COMPONENT = 1e-36f;

fn ups_bvh_is_valid_ray(ray: UpsBvhRay) -> bool {
    let has_t_min = (bitcast<u32>(ray.t_min) & 0x7fffffffu) <= UPS_BVH_INFINITY;
    return has_t_min
        & ups_bvh_are_finite(bitcast<vec3u>(ray.origin))
        & ups_bvh_are_finite(bitcast<vec3u>(ray.direction))
        & any(abs(ray.direction) >= vec3(UPS_BVH_LEAST_COMPONENT));
}

fn ups_bvh_slabs_of(ray: UpsBvhRay) -> UpsBvhSlabs {
    // A ray that runs in the plane of a face must hit the box. So along an axis on which the ray does not move, the
    // boxes are grown by a rounding step, and the inverse is huge instead of infinite.
    let is_still = abs(ray.direction) < vec3(UPS_BVH_LEAST_COMPONENT);
    let margin = select(vec3(0.0), max(abs(ray.origin) * 0x1p-23f, vec3(1e-15)), is_still);
    let inverse = 1.0 / select(ray.direction, vec3(UPS_BVH_LEAST_COMPONENT), is_still);
    return UpsBvhSlabs(ray.origin + margin, ray.origin - margin, inverse, max(ray.t_min, 0.0));
}

// Returns a little less than the `t` at which a ray enters a node's box, or UPS_BVH_MISSED.
fn ups_bvh_distance_along(node: UpsBvhNode, slabs: UpsBvhSlabs) -> u32 {
    let at_lower = (node.lower - slabs.for_lower) * slabs.inverse;
    let at_upper = (node.upper - slabs.for_upper) * slabs.inverse;
    let entries = min(at_lower, at_upper);
    let exits = max(at_lower, at_upper);
    let entry = max(max(entries.x, entries.y), max(entries.z, slabs.t_min)) * (1.0 - 0x1p-19f);
    return select(UPS_BVH_MISSED, bitcast<u32>(entry) & 0x7fffffffu, entry <= min(min(exits.x, exits.y), exits.z));
}
