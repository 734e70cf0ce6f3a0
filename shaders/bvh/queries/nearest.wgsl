// The k nearest primitives to each point, by the distance to their boxes. A thread keeps the best k so far, and the
// worst of those is its walk's limit. It starts with k copies of the caller's limit, which stand for "none".

#needs UPS_THREADS
#needs UPS_BVH_KEPT_NEAREST  // The room in a thread's list, which is at least k.
#import bvh/nodes
#import bvh/queries/each
#import bvh/walks/candidate
#import bvh/walks/walk as ups_bvh_near: distance = ups_bvh_distance_from_centre, visit = ups_bvh_keep_neighbour,
    node = ups_bvh_load_node, capacity = ups_bvh_node_capacity, KEEPS_DISTANCES = true, DESCENTS = 1u

// A short list is kept sorted, with constant indices, so that it stays in registers. A long one is a binary heap.
#choice bvh_neighbours: sorted, heap

@group(0) @binding(7) var<storage, read_write> ups_neighbours: array<u32>;
@group(0) @binding(8) var<storage, read_write> ups_distances: array<u32>;

var<private> ups_bvh_query_centre: vec3f;
var<private> ups_bvh_best: array<UpsBvhCandidate, UPS_BVH_KEPT_NEAREST>;

fn ups_bvh_distance_from_centre(node: UpsBvhNode) -> u32 {
    return ups_bvh_distance_to_point(node, ups_bvh_query_centre);
}

fn ups_bvh_store_neighbour(at: u32, neighbour: UpsBvhCandidate) {
    ups_neighbours[ups_params.neighbours_at + at] = neighbour.primitive;
    if ups_params.distances_at != UPS_NONE {
        let distance = bitcast<u32>(sqrt(bitcast<f32>(neighbour.distance)));
        let is_none = neighbour.primitive == UPS_BVH_NONE;
        ups_distances[ups_params.distances_at + at] = select(distance, UPS_BVH_INFINITY, is_none);
    }
}

#if bvh_neighbours == sorted
// The list takes the last k places, so that the worst is always in the last. Nothing can displace the zeros before
// them.
fn ups_bvh_clear_neighbours(limit: UpsBvhCandidate) {
    for (var i = 0u; i < UPS_BVH_KEPT_NEAREST; i++) { // unroll
        let is_used = i + ups_params.k >= UPS_BVH_KEPT_NEAREST;
        ups_bvh_best[i] = UpsBvhCandidate(select(0u, limit.distance, is_used), select(0u, limit.primitive, is_used));
    }
}

fn ups_bvh_keep_neighbour(leaf: UpsBvhCandidate) -> bool {
    var carried = leaf;
    for (var i = 0u; i < UPS_BVH_KEPT_NEAREST; i++) { // unroll
        let held = ups_bvh_best[i];
        if ups_bvh_is_closer(carried, held) {
            ups_bvh_best[i] = carried;
            carried = held;
        }
    }
    ups_bvh_near_limit = ups_bvh_best[UPS_BVH_KEPT_NEAREST - 1u];
    return true;
}

fn ups_bvh_store_neighbours(first: u32) {
    for (var i = 0u; i < UPS_BVH_KEPT_NEAREST; i++) { // unroll
        if i + ups_params.k >= UPS_BVH_KEPT_NEAREST {
            ups_bvh_store_neighbour(first + i + ups_params.k - UPS_BVH_KEPT_NEAREST, ups_bvh_best[i]);
        }
    }
}
#else
fn ups_bvh_clear_neighbours(limit: UpsBvhCandidate) {
    for (var i = 0u; i < ups_params.k; i++) {
        ups_bvh_best[i] = limit;
    }
}

// Replaces the top of a heap of `len` candidates, which is the worst of them.
fn ups_bvh_replace_worst(candidate: UpsBvhCandidate, len: u32) {
    var hole = 0u;
    while 2u * hole + 1u < len {
        let right = min(2u * hole + 2u, len - 1u);
        let worse = select(2u * hole + 1u, right, ups_bvh_is_closer(ups_bvh_best[2u * hole + 1u], ups_bvh_best[right]));
        if !ups_bvh_is_closer(candidate, ups_bvh_best[worse]) {
            break;
        }
        ups_bvh_best[hole] = ups_bvh_best[worse];
        hole = worse;
    }
    ups_bvh_best[hole] = candidate;
}

fn ups_bvh_keep_neighbour(leaf: UpsBvhCandidate) -> bool {
    if ups_bvh_is_closer(leaf, ups_bvh_near_limit) {
        ups_bvh_replace_worst(leaf, ups_params.k);
        ups_bvh_near_limit = ups_bvh_best[0];
    }
    return true;
}

fn ups_bvh_store_neighbours(first: u32) {
    for (var len = ups_params.k; len > 0u; len--) {
        ups_bvh_store_neighbour(first + len - 1u, ups_bvh_best[0]);
        ups_bvh_replace_worst(ups_bvh_best[len - 1u], len - 1u);
    }
}
#endif

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_find_nearest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    for (var turn = ups_bvh_first_turn(group, thread); turn < count; turn += ups_params.threads) {
        let query = ups_bvh_query_of(turn);
        let centre = ups_bvh_query_words(query, 0u);
        ups_bvh_near_limit = UpsBvhCandidate(ups_params.most_squared, UPS_BVH_NONE);
        ups_bvh_clear_neighbours(ups_bvh_near_limit);
        if ups_bvh_are_finite(centre) {
            ups_bvh_query_centre = bitcast<vec3f>(centre);
            ups_bvh_near_walk();
        }
        ups_bvh_store_neighbours(query * ups_params.k);
    }
}
