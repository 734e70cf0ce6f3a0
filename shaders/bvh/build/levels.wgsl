// The schedule that the build and the refit share. It follows from the number of leaves alone.
//
// A *cluster* is a subtree that has no parent yet. Each *level* is one dispatch, whose workgroups each take a tile of
// 256 clusters that are neighbours on the Morton curve, and merge them until 32 are left. The level whose clusters fit
// one tile merges them into the root. So no workgroup ever needs what another writes in the same dispatch, and WGSL's
// lack of a fence does not matter.
//
// Every merge stores its two clusters as a pair of nodes. Since the number of merges in each tile is known, each tile
// owns a fixed range of pairs, and nothing is allocated. The pairs are handed out from the end of the array, so
// children lie after their parents, and the top of the tree lies together at the start.

#needs UPS_THREADS    // The most clusters in a tile.
#needs UPS_BVH_KEPT   // The clusters that a tile leaves for the next level.
#import core/words

struct UpsBvhTile {
    // The tile's clusters among those of its level.
    clusters: UpsSpan,
    // The number of merges in the tile.
    merges: u32,
    // The pair of the tile's first merge. Each further merge takes the pair before.
    first_pair: u32,
    // Whether the tile ends in the root.
    is_root: bool,
}

// Returns how many of a level's `clusters` reach the next level, or zero if there is none.
fn ups_bvh_clusters_after(clusters: u32) -> u32 {
    let kept = clusters / UPS_THREADS * UPS_BVH_KEPT + min(clusters % UPS_THREADS, UPS_BVH_KEPT);
    return select(kept, 0u, clusters <= UPS_THREADS);
}

// Returns the number of clusters with which this dispatch's level starts.
fn ups_bvh_clusters_of_level(leaves: u32) -> u32 {
    var clusters = leaves;
    for (var level = 0u; level < ups_params.level; level++) {
        clusters = ups_bvh_clusters_after(clusters);
    }
    return clusters;
}

// Returns the number of tiles in this dispatch's level. The first level has one even for an empty tree.
fn ups_bvh_tiles(clusters: u32) -> u32 {
    return max(ups_div_ceil(clusters, UPS_THREADS), u32(ups_params.level == 0u));
}

fn ups_bvh_tile(clusters: u32, tile: u32) -> UpsBvhTile {
    let own = ups_part(UpsSpan(0u, clusters), tile * UPS_THREADS, UPS_THREADS);
    let is_root = clusters <= UPS_THREADS;
    let merges = own.len - min(own.len, select(UPS_BVH_KEPT, 1u, is_root));
    return UpsBvhTile(own, merges, max(clusters, 1u) - 1u - tile * (UPS_THREADS - UPS_BVH_KEPT), is_root);
}
