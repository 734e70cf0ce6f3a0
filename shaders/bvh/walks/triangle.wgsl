// The two tests of a triangle: against a ray, and for the point that is closest to another.

#import bvh/walks/ray

// A point of a triangle `a, b, c`, which is `a + u * (b - a) + v * (c - a)`.
struct UpsBvhOnTriangle {
    // For a ray its `t`, which is negative for a miss. For a point its squared distance.
    distance: f32,
    u: f32,
    v: f32,
}

// Returns a vector with its components rotated so that `axis` comes last.
fn ups_bvh_with_last(vector: vec3f, axis: u32) -> vec3f {
    return select(select(vector, vector.zxy, axis == 1u), vector.yzx, axis == 0u);
}

// Returns a vertex in the space in which the ray starts at the origin and runs along z, with z in units of `t`.
fn ups_bvh_sheared(vertex: vec3f, origin: vec3f, axis: u32, shear: vec3f) -> vec3f {
    let moved = ups_bvh_with_last(vertex - origin, axis);
    return vec3(fma(shear.xy, moved.zz, moved.xy), shear.z * moved.z);
}

// Returns the `t` of a hit, from the vertices' `shares` in it and their `depths` along the ray. Their mean is only as
// precise as the greatest depth, which is too coarse just above a huge floor. The triangle's plane gives a better `t`
// there, but a worse one for a sliver, so it may correct the mean only within the mean's rounding error.
fn ups_bvh_refined_t(ray: UpsBvhRay, a: vec3f, b: vec3f, c: vec3f, shares: vec3f, depths: vec3f) -> f32 {
    let mean = dot(shares, depths);
    let error = 0x1p-20f * max(max(abs(depths.x), abs(depths.y)), abs(depths.z));
    let unscaled = cross(b - a, c - a);
    let normal = unscaled / max(max(abs(unscaled.x), abs(unscaled.y)), max(abs(unscaled.z), 1e-37));
    let facing = dot(normal, ray.direction);
    if facing == 0.0 {
        return mean;
    }
    return clamp(dot(normal, a - ray.origin) / facing, mean - error, mean + error);
}

// Tests a ray against both sides of a triangle, whatever the ray's range of `t`. The test is watertight (Woop, Benthin
// and Wald, 2013): a ray through an edge or a vertex hits at least one of the triangles that share it.
fn ups_bvh_ray_triangle(ray: UpsBvhRay, vertex_a: vec3f, vertex_b: vec3f, vertex_c: vec3f) -> UpsBvhOnTriangle {
    let size = abs(ray.direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, (size.x >= size.y) & (size.x >= size.z));
    let direction = ups_bvh_with_last(ray.direction, axis);
    let shear = vec3(-direction.xy, 1.0) / direction.z;
    let a = ups_bvh_sheared(vertex_a, ray.origin, axis, shear);
    let b = ups_bvh_sheared(vertex_b, ray.origin, axis, shear);
    let c = ups_bvh_sheared(vertex_c, ray.origin, axis, shear);

    // An edge function is the difference of two products. The products are compared, and not subtracted, because a
    // compiler may fuse one of them into the subtraction, and the two triangles at an edge could then both refuse it.
    let plus = vec3(c.x * b.y, a.x * c.y, b.x * a.y);
    let minus = vec3(c.y * b.x, a.y * c.x, b.y * a.x);
    let weights = select(plus - minus, vec3(0.0), plus == minus);
    let sum = weights.x + weights.y + weights.z;
    // If the ray runs in the triangle's plane, the products can all round to ties although it passes by.
    let passes_by = any((min(min(a.xy, b.xy), c.xy) > vec2(0.0)) | (max(max(a.xy, b.xy), c.xy) < vec2(0.0)));
    if !(all(plus >= minus) | all(plus <= minus)) | (sum == 0.0) | passes_by {
        return UpsBvhOnTriangle(-1.0, 0.0, 0.0);
    }
    let shares = weights / sum;
    let t = ups_bvh_refined_t(ray, vertex_a, vertex_b, vertex_c, shares, vec3(a.z, b.z, c.z));
    return UpsBvhOnTriangle(t, shares.y, shares.z);
}

// Returns `numerator / denominator` clamped to 0..1, for a denominator that is not negative and may be zero.
fn ups_bvh_share(numerator: f32, denominator: f32) -> f32 {
    return saturate(numerator / max(denominator, 1e-30));
}

// Returns the closest point of a triangle. It is the best of four candidates, one on each edge and one inside. Each of
// those lies on the triangle whatever the rounding, so a triangle without area needs no special case.
fn ups_bvh_closest_on_triangle(point: vec3f, a: vec3f, b: vec3f, c: vec3f) -> UpsBvhOnTriangle {
    // Scaling the edges to about 1 keeps the fourth powers below within a float's range, even for a speck far away.
    let sizes = max(max(abs(b - a), abs(c - a)), 1e-9 * abs(point - a));
    let scale = 1.0 / max(max(sizes.x, sizes.y), max(sizes.z, 1e-30));
    let ab = (b - a) * scale;
    let ac = (c - a) * scale;
    let ap = (point - a) * scale;
    let bc = ac - ab;
    let normal = cross(ab, ac);
    let area = dot(normal, normal);
    let across = cross(ap, normal);
    let on_bc = ups_bvh_share(dot(ap - ab, bc), dot(bc, bc));
    let inside_u = ups_bvh_share(-dot(across, ac), area);
    let inside_v = min(ups_bvh_share(dot(across, ab), area), 1.0 - inside_u);
    let us = vec4(ups_bvh_share(dot(ap, ab), dot(ab, ab)), 0.0, 1.0 - on_bc, inside_u);
    let vs = vec4(0.0, ups_bvh_share(dot(ap, ac), dot(ac, ac)), on_bc, inside_v);

    var best = UpsBvhOnTriangle();
    for (var i = 0u; i < 4u; i++) { // unroll
        let gap = (a - point) + us[i] * (b - a) + vs[i] * (c - a);
        let squared = dot(gap, gap);
        if i == 0u || squared < best.distance {
            best = UpsBvhOnTriangle(squared, us[i], vs[i]);
        }
    }
    return best;
}
