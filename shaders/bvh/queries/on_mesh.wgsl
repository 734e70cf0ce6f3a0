// The two queries that test triangles: the hit of each ray, and the closest point to each point. The walk keeps only
// the best triangle and its distance, and that triangle is tested once more at the end for its barycentrics.

#needs UPS_THREADS
#import bvh/nodes
#import bvh/primitives
#import bvh/queries/each
#import bvh/walks/triangle
#import bvh/walks/along_ray as ups_bvh_rays: test = ups_bvh_t_of_hit,
    node = ups_bvh_load_node, capacity = ups_bvh_node_capacity
#import bvh/walks/around_point as ups_bvh_points: test = ups_bvh_squared_distance,
    node = ups_bvh_load_node, capacity = ups_bvh_node_capacity

// A `Hit` of four words, or a `ClosestPoint` of eight, for each query.
@group(0) @binding(7) var<storage, read_write> ups_results: array<u32>;

fn ups_bvh_hit_on(primitive: u32, ray: UpsBvhRay) -> UpsBvhOnTriangle {
    let corners = ups_bvh_corners(primitive);
    return ups_bvh_ray_triangle(ray, bitcast<vec3f>(corners.a), bitcast<vec3f>(corners.b), bitcast<vec3f>(corners.c));
}

fn ups_bvh_t_of_hit(primitive: u32, ray: UpsBvhRay) -> f32 {
    return ups_bvh_hit_on(primitive, ray).distance;
}

fn ups_bvh_closest_on(corners: UpsBvhCorners, point: vec3f) -> UpsBvhOnTriangle {
    let a = bitcast<vec3f>(corners.a);
    return ups_bvh_closest_on_triangle(point, a, bitcast<vec3f>(corners.b), bitcast<vec3f>(corners.c));
}

fn ups_bvh_squared_distance(primitive: u32, point: vec3f) -> f32 {
    return ups_bvh_closest_on(ups_bvh_corners(primitive), point).distance;
}

fn ups_bvh_store_result(vector: u32, words: vec4u) {
    for (var i = 0u; i < 4u; i++) { // unroll
        ups_results[ups_params.results_at + 4u * vector + i] = words[i];
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_cast_rays(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    for (var turn = ups_bvh_first_turn(group, thread); turn < count; turn += ups_params.threads) {
        let query = ups_bvh_query_of(turn);
        let ray = UpsBvhRay(
            bitcast<vec3f>(ups_bvh_query_words(query, 0u)),
            bitcast<f32>(ups_bvh_query_words(query, 1u).z),
            bitcast<vec3f>(ups_bvh_query_words(query, 4u)),
            bitcast<f32>(ups_bvh_query_words(query, 5u).z),
        );
        let found = ups_bvh_rays_cast(ray, ups_params.takes_any != 0u);
        var words = vec4(UPS_BVH_INFINITY, UPS_BVH_NONE, 0u, 0u);
        if found.primitive != UPS_BVH_NONE {
            let hit = ups_bvh_hit_on(found.primitive, ray);
            words = vec4(bitcast<u32>(found.distance), found.primitive, bitcast<vec2u>(vec2(hit.u, hit.v)));
        }
        ups_bvh_store_result(query, words);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_find_closest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    for (var turn = ups_bvh_first_turn(group, thread); turn < count; turn += ups_params.threads) {
        let query = ups_bvh_query_of(turn);
        let point = bitcast<vec3f>(ups_bvh_query_words(query, 0u));
        let found = ups_bvh_points_closest(point, bitcast<f32>(ups_params.most_squared));
        var place = vec4(0u, 0u, 0u, UPS_BVH_INFINITY);
        var triangle = vec4(0u, 0u, UPS_BVH_NONE, 0u);
        if found.primitive != UPS_BVH_NONE {
            let corners = ups_bvh_corners(found.primitive);
            let on = ups_bvh_closest_on(corners, point);
            let a = bitcast<vec3f>(corners.a);
            let closest = a + on.u * (bitcast<vec3f>(corners.b) - a) + on.v * (bitcast<vec3f>(corners.c) - a);
            place = bitcast<vec4u>(vec4(closest, sqrt(found.distance)));
            triangle = vec4(bitcast<vec2u>(vec2(on.u, on.v)), found.primitive, 0u);
        }
        ups_bvh_store_result(2u * query, place);
        ups_bvh_store_result(2u * query + 1u, triangle);
    }
}
