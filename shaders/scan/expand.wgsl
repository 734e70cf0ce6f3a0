// Gives each output its owner, and its rank among that owner's outputs. The owners come in tiles, whose
// first outputs earlier dispatches have found. A workgroup takes at most UPS_CHUNK outputs, all of one
// tile, so its work is bounded whatever the counts are. There is one for the first outputs of each tile,
// and then one for each chunk of all the outputs, which takes what those have left of it.

#needs UPS_CHUNK
#import core/count
#import scan/partials
#import scan/input
#import workgroup/tile
#import workgroup/load as ups_counts: Item = UpsItem, ITEMS = UPS_ITEMS, place = ups_own_place, read = ups_read_count
#import workgroup/scan as ups_counts: Item = UpsItem, ITEMS = UPS_ITEMS,
    identity = ups_identity, combine = ups_combine, result = ups_first_of_owner
#import core/search as ups_tiles: Probe = u32, is_before = ups_tile_starts_by
#import core/search as ups_owners: Probe = u32, is_before = ups_owner_starts_by
#import workgroup/broadcast/* as ups_share: WORDS = 3u

@group(0) @binding(3) var<storage, read_write> ups_owners: array<u32>;
@group(0) @binding(13) var<storage, read_write> ups_ranks: array<u32>;

struct UpsShare {
    tile: u32,
    outputs: UpsSpan,
}

var<workgroup> ups_first_outputs: array<u32, UPS_TILE>;

fn ups_first_of_tile(tile: u32) -> u32 {
    return min(ups_load_partial(tile)[0], ups_params.room);
}

fn ups_tile_starts_by(tile: u32, output: u32) -> bool {
    return ups_first_of_tile(tile) <= output;
}

fn ups_owner_starts_by(owner: u32, output: u32) -> bool {
    return ups_first_outputs[owner] <= output;
}

fn ups_own_place(i: u32) -> u32 {
    return ups_thread * UPS_ITEMS + i;
}

fn ups_read_count(index: u32, i: u32) -> UpsItem {
    return UpsItem(ups_input_word(index, 0u));
}

fn ups_first_of_owner(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    return before;
}

fn ups_find_share(workgroup: u32) -> UpsShare {
    let tiles = ups_params.chunks;
    if workgroup < tiles {
        let first = ups_first_of_tile(workgroup);
        return UpsShare(workgroup, ups_between(first, first + UPS_CHUNK, ups_first_of_tile(workgroup + 1u)));
    }
    // Only the tile in which the chunk starts can have outputs left in it.
    let start = (workgroup - tiles + 1u) * UPS_CHUNK;
    let tile = ups_tiles_search(1u, tiles, start) - 1u;
    let first = max(ups_first_of_tile(tile) + UPS_CHUNK, start);
    return UpsShare(tile, ups_between(first, start + UPS_CHUNK, ups_first_of_tile(tile + 1u)));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_expand(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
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

    for (var done = ups_thread; done < share.outputs.len; done += UPS_THREADS) {
        let output = share.outputs.first + done;
        // The last that starts by then, since those before it with the same start have no outputs.
        let owner = ups_owners_search(1u, UPS_TILE, output) - 1u;
        ups_owners[ups_params.owners_at + output] = owners.first + owner;
        if ups_params.ranks_at != UPS_NONE {
            ups_ranks[ups_params.ranks_at + output] = output - ups_first_outputs[owner];
        }
    }
}
