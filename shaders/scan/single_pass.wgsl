// The single-pass scan, which reads each element once and writes it once. Start here to read the scan: tile.wgsl
// scans within a workgroup, and load.wgsl, operator.wgsl and store.wgsl say what is read, combined and written.
//
// It is a decoupled look-back (Merrill and Garland) with a fallback (Smith, Levien and Owens). Workgroups share
// their totals through a tree in global memory, which belongs to the device layer. A node of level 0 is the total
// of one tile, and a higher node is the total of 32 nodes of the level below. Each workgroup:
//
//   1. takes the next tile from an atomic counter, so that tiles start in order;
//   2. loads the tile, scans it as if it were the first, and publishes its total;
//   3. if its node is the last of 32 siblings, combines them and publishes their parent, and so on upwards;
//   4. combines the preceding siblings of its node and of that node's ancestors, which gives the tile's prefix;
//   5. combines the prefix with each result of step 2, and stores the tile.
//
// The waits in steps 3 and 4 are bounded. If a node is late, the workgroup computes that node itself, as in step 2
// or 3, and then tries again. If that has put another tile in its registers, it repeats step 2 before it stores.
// An in-place scan cannot read a late tile, whose owner may be overwriting it. There the workgroup leaves its own
// tile unwritten, and a second dispatch of this kernel finishes the tiles that were left.
//
// Steps 2 to 4 and the fallback are all turns of one loop. So the same instructions compute a node whichever
// workgroup runs them, and float results have the same bits on every run.

#import scan/tile
#import device/tile_tree

// ---- Which elements a tile covers ----
//
// Tiles are numbered in the order of the scan, so tile 0 is the last in memory when the scan is reversed.
//
// A scan along rows cuts its input into row groups: `row_group_len` elements that are a whole number of rows. Each
// row group starts a new tile, so a tile needs only the totals of its own group. The last tile of a group may be
// partly empty.

override UPS_HAS_ROW_GROUPS: bool;

fn ups_tiles_per_row_group() -> u32 {
    return ups_div_ceil(ups_params.row_group_len, UPS_TILE);
}

// Returns the number of tiles for `count` elements. An empty input still takes one tile, which writes the total.
fn ups_scanned_tiles(count: u32) -> u32 {
    var tiles = ups_div_ceil(count, UPS_TILE);
    if UPS_HAS_ROW_GROUPS {
        tiles = count / ups_params.row_group_len * ups_tiles_per_row_group()
            + ups_div_ceil(count % ups_params.row_group_len, UPS_TILE);
    }
    return max(tiles, 1u);
}

// Converts a tile's number in the order of the scan to its number in the order of memory.
fn ups_tile_in_memory(tile: u32, tiles: u32) -> u32 {
    return select(tile, tiles - 1u - tile, UPS_REVERSE);
}

// Returns the live elements of `tile`.
fn ups_scanned_span(tile: u32, tiles: u32, count: u32) -> UpsSpan {
    let index = ups_tile_in_memory(tile, tiles);
    if UPS_HAS_ROW_GROUPS {
        let row_group = ups_part(
            UpsSpan(0u, count),
            index / ups_tiles_per_row_group() * ups_params.row_group_len,
            ups_params.row_group_len,
        );
        return ups_part(row_group, index % ups_tiles_per_row_group() * UPS_TILE, UPS_TILE);
    }
    return ups_tile_span(index, count);
}

// Returns the first tile, in the order of the scan, of the row group that contains `tile`.
fn ups_row_group_start(tile: u32, tiles: u32) -> u32 {
    if UPS_HAS_ROW_GROUPS {
        let below = ups_tile_in_memory(tile, tiles) % ups_tiles_per_row_group();
        return tile - min(tile, select(below, ups_tiles_per_row_group() - 1u - below, UPS_REVERSE));
    }
    return 0u;
}

// ---- The kernel ----

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_single_pass(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let tiles = ups_scanned_tiles(count);
    // Step 1. The grid is sized for the capacity, so with a count on the GPU some workgroups get no tile.
    var progress = ups_tree_claim_tile(group.x, tiles);
    if progress.tile == UPS_NONE {
        return;
    }

    var held: array<UpsHeld, UPS_ITEMS>;
    var tile_total: UpsItem;
    var prefix: UpsItem;
    // Each turn computes one total: of a tile, of a higher node, or of everything before this workgroup's tile.
    loop {
        var total = ups_identity();
        if progress.node.level == 0u {
            // Step 2, for this workgroup's tile or for a late one.
            ups_load_tile(&held, ups_scanned_span(progress.node.index, tiles, count));
            total = ups_scan_tile(&held);
            tile_total = total;
            progress.loaded_tile = progress.node.index;
        } else {
            // Step 3 or 4. Each thread waits for at most one node.
            let part = ups_tree_await_input(progress, ups_row_group_start(ups_tree_last_tile(progress), tiles));
            let late = ups_agree_on_late();
            if late != 0u {
                // The fallback: the next turn computes the late node.
                progress.node = ups_tree_fall_back(late);
                if UPS_DEFERS && progress.node.level == 0u {
                    ups_defer(progress.tile);
                    return;
                }
                continue;
            }
            total = ups_total_of_threads(part);
        }
        // The prefix stays in this workgroup. Every other total is a node, and is published.
        if progress.node.level == UPS_PREFIX_LEVEL {
            prefix = ups_combine(ups_initial(), total);
        } else {
            ups_tree_publish(progress, total);
        }
        progress = ups_tree_advance(progress);
        if ups_tree_is_done(progress) {
            break;
        }
    }

    // Step 5. The last tile also knows the total of the whole input.
    if progress.tile == tiles - 1u {
        ups_store_total(ups_combine(prefix, tile_total));
    }
    ups_store_tile(&held, ups_scanned_span(progress.tile, tiles, count), prefix);
}
