// Lists all the primitives that are near each point, or that overlap each box. The kernel is dispatched twice:
//
// 1. Each query counts its primitives into `ups_offsets`. A scan then turns those counts into offsets.
// 2. Each query walks again, and writes its primitives from its offset on.
//
// One pipeline does both, so that the two walks round alike and find the same primitives. The lists are in the order of
// the walk, which is the same in every run.

#needs UPS_THREADS
#import bvh/nodes
#import bvh/primitives
#import bvh/queries/each
#import bvh/walks/candidate

#choice bvh_region: sphere, box

#if bvh_region == sphere
#import bvh/walks/around_point as ups_bvh_spheres: test = ups_bvh_list_near,
    node = ups_bvh_load_node, capacity = ups_bvh_node_capacity
#else
#import bvh/walks/over_box as ups_bvh_boxes: test = ups_bvh_list,
    node = ups_bvh_load_node, capacity = ups_bvh_node_capacity
#endif

@group(0) @binding(7) var<storage, read_write> ups_offsets: array<u32>;
@group(0) @binding(8) var<storage, read_write> ups_listed: array<u32>;
@group(0) @binding(9) var<storage, read_write> ups_owners: array<u32>;

var<private> ups_bvh_owner: u32;
// The query's next place in the lists, and the place at which it must stop. While counting they start at 0 and
// UPS_NONE.
var<private> ups_bvh_next_place: u32;
var<private> ups_bvh_end_place: u32;

// Adds a primitive to the query's list, and returns whether there is room for more.
fn ups_bvh_list(primitive: u32) -> bool {
    if (ups_params.is_filling != 0u) & (ups_bvh_next_place < ups_bvh_end_place) {
        ups_listed[ups_params.listed_at + ups_bvh_next_place] = primitive;
        if ups_params.owners_at != UPS_NONE {
            ups_owners[ups_params.owners_at + ups_bvh_next_place] = ups_bvh_owner;
        }
    }
    ups_bvh_next_place++;
    return ups_bvh_next_place < ups_bvh_end_place;
}

// Adds a primitive to the list, and passes it over as the closest, so that the sphere keeps its radius.
fn ups_bvh_list_near(primitive: u32, centre: vec3f) -> f32 {
    _ = ups_bvh_list(primitive);
    return -1.0;
}

fn ups_bvh_list_region(query: u32) {
#if bvh_region == sphere
    _ = ups_bvh_spheres_closest(bitcast<vec3f>(ups_bvh_query_words(query, 0u)), bitcast<f32>(ups_params.most_squared));
#else
    let box = ups_bvh_box_of(query);
    if box.is_valid {
        ups_bvh_boxes_visit_below(box.lower, box.upper, select(UPS_NONE, query, ups_params.lists_pairs != 0u));
    }
#endif
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_find_lists(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    var turn = ups_bvh_first_turn(group, thread);
    for (; turn < count; turn += ups_params.threads) {
        ups_bvh_owner = ups_bvh_query_of(turn);
        let at = ups_params.offsets_at + ups_bvh_owner;
        ups_bvh_next_place = 0u;
        ups_bvh_end_place = UPS_NONE;
        if ups_params.is_filling != 0u {
            ups_bvh_next_place = ups_offsets[at];
            ups_bvh_end_place = min(ups_offsets[at + 1u], ups_params.list_capacity);
        }
        if ups_bvh_next_place < ups_bvh_end_place {
            ups_bvh_list_region(ups_bvh_owner);
        }
        if ups_params.is_filling == 0u {
            ups_offsets[at] = ups_bvh_next_place;
        }
    }
    // The queries past the count have empty lists, and one more entry becomes the total.
    for (; (turn < ups_params.offset_count) & (ups_params.is_filling == 0u); turn += ups_params.threads) {
        ups_offsets[ups_params.offsets_at + turn] = 0u;
    }
}
