// A workgroup that misses the total of a tile reads that tile itself.

#import device/tree

const UPS_DEFERS = false;

fn ups_take_ticket(workgroup: u32, tiles: u32) -> u32 {
    return ups_draw_ticket(workgroup, tiles);
}

fn ups_is_first_chance() -> bool {
    return false;
}

fn ups_defer(tile: u32) {}
