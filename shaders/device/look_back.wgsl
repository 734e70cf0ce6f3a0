// Adds up a count of the earlier tiles of a chain, back to one that knows its own sum. It takes the
// parameter `dispatch`.

#needs UPS_RADIX, UPS_STRIDE
#import device/late
#import device/status

// The progress of one count.
struct UpsWalk {
    tiles_left: u32,
    sum: u32,
}

fn ups_parity() -> u32 {
    return ups_params.dispatch % 2u * UPS_ODD;
}

fn ups_publish_count(tile: u32, which: u32, flagged_count: u32) {
    atomicStore(&ups_status[tile * UPS_RADIX + which], ups_parity() | flagged_count);
}

// Walks back until the sum is whole or patience runs out, UPS_STRIDE tiles to a memory round trip.
fn ups_walk_back(first_tile: u32, which: u32, start: UpsWalk) -> UpsWalk {
    var walk = start;
    var polls = 0u;
    while walk.tiles_left > 0u && polls < UPS_POLLS {
        var statuses: array<u32, UPS_STRIDE>;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            let tile = first_tile + max(walk.tiles_left, i + 1u) - i - 1u;
            statuses[i] = atomicLoad(&ups_status[tile * UPS_RADIX + which]);
        }
        var is_blocked = false;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            let status = statuses[i] ^ ups_parity();
            is_blocked |= status >= UPS_ODD || ups_is_stalled(walk.tiles_left - 1u);
            if !is_blocked && walk.tiles_left > 0u {
                walk.sum += status % UPS_INCLUDES_EARLIER;
                walk.tiles_left = select(walk.tiles_left - 1u, 0u, status >= UPS_INCLUDES_EARLIER);
            }
        }
        polls += u32(is_blocked);
    }
    return walk;
}

// Publishes the sum through `tile`, which has `count` itself, or else reports where the walk stopped.
fn ups_conclude_walk(walk: UpsWalk, tile: u32, which: u32, count: u32) {
    if walk.tiles_left == 0u {
        ups_publish_count(tile, which, UPS_INCLUDES_EARLIER | ((walk.sum + count) % UPS_INCLUDES_EARLIER));
    } else {
        ups_report_late(walk.tiles_left);
    }
}
