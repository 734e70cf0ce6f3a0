// In place, a late tile's owner may be overwriting it, so no one else can read it. A workgroup that
// misses its total leaves its own tile as it is, for a second dispatch. By then every tile has
// published its total, so none is late. It takes the parameter `is_second`.

#import device/tree

const UPS_DEFERS = true;

// For each tile, whether the first dispatch left it.
@group(0) @binding(8) var<storage, read_write> ups_deferred: array<u32>;

fn ups_take_ticket(workgroup: u32, tiles: u32) -> u32 {
    if !ups_is_first_chance() {
        return select(UPS_NONE, ups_former_ticket(workgroup), workgroup < tiles && ups_deferred[workgroup] != 0u);
    }
    let ticket = ups_draw_ticket(workgroup, tiles);
    if ticket != UPS_NONE {
        ups_deferred[ticket & UPS_TILE_MASK] = 0u;
    }
    return ticket;
}

fn ups_is_first_chance() -> bool {
    return ups_params.is_second == 0u;
}

fn ups_defer(tile: u32) {
    if ups_is_leader {
        ups_deferred[tile] = 1u;
    }
}
