// One level of the build: parallel locally-ordered clustering (PLOC; Meister and Bittner, 2018) of each tile in
// workgroup memory. levels.wgsl explains the levels. A thread holds one cluster, and a tile takes *rounds* of three
// steps:
//
// 1. Each cluster chooses its nearest neighbour: the one within UPS_BVH_RADIUS places whose box, joined with its own,
//    has the least area.
// 2. Two clusters that have chosen each other merge. The left one becomes their parent, and the right one is removed.
// 3. The clusters close ranks, in order.
//
// Some inputs, such as nested boxes, merge only one pair in a round, which would make the build slow and the tree deep.
// So a merge is refused if its tree would be too tall, and a tile has a budget of work. A tile that is stuck or over
// its budget merges each even cluster with the next instead, which halves their number in every round.

#needs UPS_THREADS, UPS_BVH_KEPT, UPS_BVH_RADIUS
#import core/count
#import bvh/nodes
#import bvh/primitives
#import bvh/build/levels
#import workgroup/broadcast as ups_bvh_shared: WORDS = 1u

// Whether the clusters are the primitives, in the order of `ups_order`. Otherwise they are the previous level's.
#choice bvh_level: first, later

#if bvh_level == first
@group(0) @binding(5) var<storage, read> ups_order: array<u32>;
#else
@group(0) @binding(5) var<storage, read> ups_clusters: array<vec4u>;
#endif
@group(0) @binding(6) var<storage, read_write> ups_kept: array<vec4u>;

// A cluster is a node whose `children` is instead its height in the top six bits, and its children's pair below them.
// A leaf has zero there.
const UPS_BVH_HEIGHT_SHIFT = 26u;
// The most clusters, summed over its rounds, that a tile searches. Scanned meshes need 3 to 5 times a tile's, and rooms
// with large and small triangles up to 12 times.
const UPS_BVH_BUDGET = 16u * UPS_THREADS;
const UPS_BVH_MASKS = UPS_THREADS / 32u;

// The tile's clusters. The search reads only the first two arrays, which hold the six coordinates of a box.
var<workgroup> ups_bvh_box_starts: array<vec4f, UPS_THREADS>;
var<workgroup> ups_bvh_box_ends: array<vec2f, UPS_THREADS>;
var<workgroup> ups_bvh_links: array<vec2u, UPS_THREADS>;
// Each cluster's best offer so far: see `ups_bvh_offer`.
var<workgroup> ups_bvh_offers: array<atomic<u32>, UPS_THREADS>;
// A bit for each cluster that this round removes.
var<workgroup> ups_bvh_removed: array<atomic<u32>, UPS_BVH_MASKS>;

fn ups_bvh_stage(place: u32, cluster: UpsBvhNode) {
    ups_bvh_box_starts[place] = vec4(cluster.lower, cluster.upper.x);
    ups_bvh_box_ends[place] = cluster.upper.yz;
    ups_bvh_links[place] = vec2(cluster.children, cluster.primitive);
    atomicStore(&ups_bvh_offers[place], UPS_NONE);
}

fn ups_bvh_staged(place: u32) -> UpsBvhNode {
    let start = ups_bvh_box_starts[place];
    let links = ups_bvh_links[place];
    return UpsBvhNode(start.xyz, links.x, vec3(start.w, ups_bvh_box_ends[place]), links.y);
}

fn ups_bvh_load_cluster(index: u32) -> UpsBvhNode {
#if bvh_level == first
    let primitive = ups_order[ups_params.order_at + index];
    let box = ups_bvh_box_of(primitive);
    return UpsBvhNode(box.lower, 0u, box.upper, primitive);
#else
    let first = ups_clusters[2u * index];
    let second = ups_clusters[2u * index + 1u];
    return UpsBvhNode(bitcast<vec3f>(first.xyz), first.w, bitcast<vec3f>(second.xyz), second.w);
#endif
}

fn ups_bvh_store_cluster(index: u32, cluster: UpsBvhNode) {
    var node = cluster;
    let pair = cluster.children % (1u << UPS_BVH_HEIGHT_SHIFT);
    node.children = select(2u * pair, UPS_BVH_LEAF, cluster.children == 0u);
    ups_bvh_store_node(index, node);
}

fn ups_bvh_height_above(left: UpsBvhNode, right: UpsBvhNode) -> u32 {
    return (max(left.children, right.children) >> UPS_BVH_HEIGHT_SHIFT) + 1u;
}

// Returns the greatest height that a search may produce in a level with this many clusters. It leaves room for this
// level and all later ones to do nothing but halve.
fn ups_bvh_tallest(clusters: u32) -> u32 {
    var tallest = UPS_BVH_MAX_HEIGHT - firstLeadingBit(UPS_THREADS);
    for (var rest = clusters; rest > UPS_THREADS; rest = ups_bvh_clusters_after(rest)) {
        tallest -= firstLeadingBit(UPS_THREADS / UPS_BVH_KEPT);
    }
    return tallest;
}

// Returns the word by which a cluster rates a merge with `left`, if `between` others lie between them. Lower is better,
// and the left cluster's word also has the lowest bit set. Equal areas go to the nearer neighbour and then to the pair
// that starts at an even place, so that a run of equal boxes pairs off in one round, and not one pair at a time.
fn ups_bvh_offer(left: u32, between: u32, area: f32) -> u32 {
    return ((bitcast<u32>(area) << 1u) & ~0x7fu) | (between << 2u) | ((left % 2u) << 1u);
}

// Rates the merges of a cluster with those after it, for both sides.
fn ups_bvh_search(place: u32, own: UpsBvhNode, len: u32) {
    var best = UPS_NONE;
    var offers: array<u32, UPS_BVH_RADIUS>;
    for (var between = 0u; between < UPS_BVH_RADIUS; between++) { // unroll
        let other_place = place + between + 1u;
        let other = ups_bvh_staged(other_place % UPS_THREADS);
        let sides = max(own.upper, other.upper) - min(own.lower, other.lower);
        let area = sides.x * (sides.y + sides.z) + sides.y * sides.z;
        // The staged boxes past the last cluster are stale. Rating them anyway keeps the loop free of branches.
        offers[between] = select(UPS_NONE, ups_bvh_offer(place, between, area), other_place < len);
        best = min(best, offers[between] | 1u);
    }
    // The atomics come last, because a compiler does not move the loads above past them.
    for (var between = 0u; between < UPS_BVH_RADIUS; between++) { // unroll
        atomicMin(&ups_bvh_offers[(place + between + 1u) % UPS_THREADS], offers[between]);
    }
    atomicMin(&ups_bvh_offers[place], best);
}

// Returns the later cluster that has chosen this one and is chosen by it, or UPS_NONE.
fn ups_bvh_mutual_partner(place: u32) -> u32 {
    let offer = atomicLoad(&ups_bvh_offers[place]);
    let partner = (place + ((offer >> 2u) & 31u) + 1u) % UPS_THREADS;
    return select(UPS_NONE, partner, (offer % 2u == 1u) & (atomicLoad(&ups_bvh_offers[partner]) == offer - 1u));
}

// Returns how many clusters this round removes before `place`, before `partner`, and in all.
fn ups_bvh_removed_before(place: u32, partner: u32) -> vec3u {
    let places = vec2(place, partner % UPS_THREADS);
    let words = places / 32u;
    var before = vec2(0u);
    var total = 0u;
    for (var word = 0u; word < UPS_BVH_MASKS; word++) { // unroll
        before = select(before, vec2(total), words == vec2(word));
        total += countOneBits(atomicLoad(&ups_bvh_removed[word]));
    }
    let masks = vec2(atomicLoad(&ups_bvh_removed[words.x]), atomicLoad(&ups_bvh_removed[words.y]));
    return vec3(before + countOneBits(masks & ~(vec2(~0u) << (places % 32u))), total);
}

// Makes all the merges of a tile whose clusters are staged, and leaves the remaining clusters staged.
fn ups_bvh_merge_tile(thread: u32, tile: UpsBvhTile, tallest: u32) {
    var merged = 0u;
    var work = 0u;
    while merged < tile.merges {
        let len = tile.clusters.len - merged;
        let halves = work >= UPS_BVH_BUDGET;

        // 1. Choose the nearest neighbours.
        if thread < UPS_BVH_MASKS {
            atomicStore(&ups_bvh_removed[thread], 0u);
        }
        var own = UpsBvhNode();
        if thread < len {
            own = ups_bvh_staged(thread);
            ups_bvh_search(thread, own, len);
        }
        workgroupBarrier();

        // 2. The left cluster of each merge takes a copy of the right one, and marks it.
        var partner = UPS_NONE;
        var other = UpsBvhNode();
        if thread + 1u < len {
            partner = select(ups_bvh_mutual_partner(thread), select(UPS_NONE, thread + 1u, thread % 2u == 0u), halves);
        }
        if partner != UPS_NONE {
            other = ups_bvh_staged(partner);
            if halves || ups_bvh_height_above(own, other) <= tallest {
                atomicOr(&ups_bvh_removed[partner / 32u], 1u << (partner % 32u));
            } else {
                partner = UPS_NONE;
            }
        }
        workgroupBarrier();

        // 3. Store the merged pairs, and close ranks. If there are more merges than the tile has left, the first count.
        if thread < len {
            let allowed = tile.merges - merged;
            let removed = min(ups_bvh_removed_before(thread, partner), vec3(allowed));
            if (partner != UPS_NONE) & (removed.y < allowed) {
                let pair = tile.first_pair - merged - removed.y;
                ups_bvh_store_cluster(2u * pair, own);
                ups_bvh_store_cluster(2u * pair + 1u, other);
                own = ups_bvh_parent(own, other, (ups_bvh_height_above(own, other) << UPS_BVH_HEIGHT_SHIFT) | pair);
            }
            let is_marked = ((atomicLoad(&ups_bvh_removed[thread / 32u]) >> (thread % 32u)) & 1u) == 1u;
            if !is_marked | (removed.x == allowed) {
                ups_bvh_stage(thread - removed.x, own);
            }
            if thread == 0u {
                ups_bvh_shared_put(0u, removed.z);
            }
        }
        let merges = ups_bvh_shared_get()[0];
        merged += merges;
        work = select(work + len, UPS_BVH_BUDGET, merges == 0u);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_cluster(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        ups_bvh_shared_put(0u, ups_count());
    }
    let leaves = ups_bvh_shared_get()[0];
    let clusters = ups_bvh_clusters_of_level(leaves);
    let first_tile = ups_params.first_workgroup + group.x;
    for (var index = first_tile; index < ups_bvh_tiles(clusters); index += ups_params.workgroups) {
        let tile = ups_bvh_tile(clusters, index);
        if thread < tile.clusters.len {
            ups_bvh_stage(thread, ups_bvh_load_cluster(tile.clusters.first + thread));
        }
        workgroupBarrier();
        ups_bvh_merge_tile(thread, tile, ups_bvh_tallest(clusters));

        if thread < tile.clusters.len - tile.merges {
            let cluster = ups_bvh_staged(thread);
            if tile.is_root {
                ups_bvh_store_cluster(0u, cluster);
            } else {
                let at = 2u * (index * UPS_BVH_KEPT + thread);
                ups_kept[at] = vec4(bitcast<vec3u>(cluster.lower), cluster.children);
                ups_kept[at + 1u] = vec4(bitcast<vec3u>(cluster.upper), cluster.primitive);
            }
        }
        // Node 1 is the header. The root of an empty tree looks like its header.
        if tile.is_root & ((thread == 1u) | ((thread == 0u) & (leaves == 0u))) {
            ups_bvh_store_node(thread, UpsBvhNode(vec3(0.0), leaves, vec3(0.0), UPS_NONE));
        }
    }
}
