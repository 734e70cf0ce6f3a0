// Expansion, also called a load-balanced search. Each owner has a count of outputs, and this kernel gives every output
// the index of its owner and its rank among that owner's outputs.
//
// The owners are cut into tiles. Earlier dispatches have summed each tile's counts and scanned the sums, so the array
// of partials holds the first output of each tile, and after them the total. Each workgroup:
//
//   1. finds its share: at most UPS_CHUNK consecutive outputs, whose owners are all in one tile;
//   2. scans that tile's counts into workgroup memory, which gives the first output of each owner;
//   3. finds the owner of each of its outputs there by binary search.
//
// So a workgroup's work is bounded, whatever the counts are. There is one workgroup for each tile, which takes the
// tile's first UPS_CHUNK outputs. The other workgroups each take an aligned chunk of all the outputs, less what the
// first kind has taken from it.

#needs UPS_CHUNK
#import core/count
#import scan/load
#import scan/partials
#import workgroup/tile
#import workgroup/load as ups_counts: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_own_place, read = ups_read_count
#import workgroup/scan as ups_counts: Item = UpsItem, ITEMS = UPS_ITEMS,
    identity = ups_identity, combine = ups_combine, result = ups_first_of_owner
#import core/search as ups_tiles: Probe = u32, is_before = ups_tile_starts_by
#import core/search as ups_owners: Probe = u32, is_before = ups_owner_starts_by
#import workgroup/broadcast as ups_share: WORDS = 3u

@group(0) @binding(3) var<storage, read_write> ups_owners: array<u32>;
@group(0) @binding(13) var<storage, read_write> ups_ranks: array<u32>;

// The outputs that one workgroup writes, and the tile of their owners.
struct UpsShare {
    tile: u32,
    outputs: UpsSpan,
}

// The first output of each owner in the tile.
var<workgroup> ups_first_outputs: array<u32, UPS_TILE>;

// Returns the first output of `tile`. It is clamped, so that no share reaches past the outputs' capacity.
fn ups_first_of_tile(tile: u32) -> u32 {
    return min(ups_load_partial(tile)[0], ups_params.capacity);
}

fn ups_tile_starts_by(tile: u32, output: u32) -> bool {
    return ups_first_of_tile(tile) <= output;
}

fn ups_owner_starts_by(owner: u32, output: u32) -> bool {
    return ups_first_outputs[owner] <= output;
}

// The counts are loaded blocked, as the scan needs them.
fn ups_own_place(i: u32) -> u32 {
    return ups_thread * UPS_ITEMS + i;
}

fn ups_read_count(index: u32, i: u32) -> UpsItem {
    return UpsItem(ups_input_word(index, 0u));
}

// Makes the scan of the counts an exclusive one.
fn ups_first_of_owner(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    return before;
}

fn ups_find_share(workgroup: u32) -> UpsShare {
    let tiles = ups_params.chunks;
    if workgroup < tiles {
        let first = ups_first_of_tile(workgroup);
        return UpsShare(workgroup, ups_between(first, first + UPS_CHUNK, ups_first_of_tile(workgroup + 1u)));
    }
    // Only the tile in which the chunk starts can have outputs left in it. A tile that starts later has fewer than
    // UPS_CHUNK outputs in this chunk, and its own workgroup takes those.
    let start = (workgroup - tiles + 1u) * UPS_CHUNK;
    let tile = ups_tiles_search(1u, tiles, start) - 1u;
    let first = max(ups_first_of_tile(tile) + UPS_CHUNK, start);
    return UpsShare(tile, ups_between(first, start + UPS_CHUNK, ups_first_of_tile(tile + 1u)));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_expand(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    // Step 1. One thread searches, and broadcasts the share.
    if ups_is_leader {
        let found = ups_find_share(ups_params.first_workgroup + group.x);
        ups_share_put(0u, found.tile);
        ups_share_put(1u, found.outputs.first);
        ups_share_put(2u, found.outputs.len);
    }
    let words = ups_share_get();
    let share = UpsShare(words[0], UpsSpan(words[1], words[2]));
    if share.outputs.len == 0u {
        return;
    }

    // Step 2.
    let owners = ups_part(UpsSpan(0u, ups_count()), share.tile * UPS_TILE, UPS_TILE);
    var firsts: array<UpsItem, UPS_ITEMS>;
    if owners.len > 0u {
        ups_counts_load(&firsts, owners);
    }
    ups_counts_pad(&firsts, owners.len, ups_identity());
    ups_counts_scan(&firsts, ups_load_partial(share.tile));
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_first_outputs[ups_own_place(i)] = firsts[i][0];
    }
    workgroupBarrier();

    // Step 3.
    for (var done = ups_thread; done < share.outputs.len; done += UPS_THREADS) {
        let output = share.outputs.first + done;
        // Take the last owner that starts at or before this output. Earlier owners with the same start have no outputs.
        let owner = ups_owners_search(1u, UPS_TILE, output) - 1u;
        ups_owners[ups_params.owners_at + output] = owners.first + owner;
        if ups_params.ranks_at != UPS_NONE {
            ups_ranks[ups_params.ranks_at + output] = output - ups_first_outputs[owner];
        }
    }
}
