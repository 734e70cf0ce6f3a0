// Decoupled look-back (Merrill and Garland, 2016) over many counts at once, as Onesweep needs it: for each digit value,
// a tile learns how many keys with that value the earlier tiles hold. Each count is handled by one thread.
//
// 1. The thread publishes its tile's own count with `ups_publish_count`, as early as it can.
// 2. `ups_walk_back` adds up the statuses of the preceding tiles, nearest first. It stops at a status that holds an
//    inclusive prefix, at the first tile, or at a status that is not ready after UPS_POLLS tries.
// 3. If the sum is complete, `ups_conclude_walk` publishes the tile's inclusive prefix, at which later tiles can stop.
//    Otherwise it reports the late tile.
// 4. The workgroup calls `ups_agree_on_late`. If a tile is late, the kernel counts that tile by itself, adds the counts
//    to the walks that stopped there, and goes back to step 2. See device/bounded_wait.wgsl.
//
// Tiles are numbered through the whole dispatch, but a look-back stays within a *chain* of consecutive tiles, such as
// those of one segment. Counts have 30 bits. A scan, whose items can be anything, uses device/tile_tree.wgsl instead.

#needs UPS_RADIX   // The number of counts in a tile.
#needs UPS_STRIDE  // How many tiles' statuses a thread loads at once.
#import device/bounded_wait
#import device/status

// The state of the look-back for one count. A walk starts with a sum of zero, and with `tiles_left` equal to the tile's
// index in its chain.
struct UpsWalk {
    // How many tiles at the start of the chain are not in `sum` yet. Zero means that the sum is complete.
    tiles_left: u32,
    sum: u32,
}

// The kernel sets this before it publishes. It counts the dispatches that have used the statuses of this chain, so that
// consecutive ones differ in parity.
var<private> ups_look_back_round: u32;

// The parity bit of the statuses that this dispatch writes.
fn ups_parity() -> u32 {
    return ups_look_back_round % 2u * UPS_STATUS_ODD;
}

// Publishes count number `which` of `tile`. `flagged_count` includes UPS_STATUS_INCLUSIVE if it is an inclusive prefix.
fn ups_publish_count(tile: u32, which: u32, flagged_count: u32) {
    atomicStore(&ups_status[tile * UPS_RADIX + which], ups_parity() | flagged_count);
}

// Continues the walk `start` for count number `which`, in the chain that begins at `first_tile`, until the sum is
// complete or the thread has polled in vain UPS_POLLS times.
fn ups_walk_back(first_tile: u32, which: u32, start: UpsWalk) -> UpsWalk {
    var walk = start;
    var polls = 0u;
    while walk.tiles_left > 0u && polls < UPS_POLLS {
        // Several statuses are loaded before any is used, so that they share one round trip to memory.
        var statuses: array<u32, UPS_STRIDE>;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            let tile = first_tile + max(walk.tiles_left, i + 1u) - i - 1u;
            statuses[i] = atomicLoad(&ups_status[tile * UPS_RADIX + which]);
        }
        var is_blocked = false;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            // After this XOR, the top bit is set only in a status that is not ready.
            let status = statuses[i] ^ ups_parity();
            is_blocked |= status >= UPS_STATUS_ODD || ups_is_stalled(walk.tiles_left - 1u);
            if !is_blocked && walk.tiles_left > 0u {
                walk.sum += status % UPS_STATUS_INCLUSIVE;
                walk.tiles_left = select(walk.tiles_left - 1u, 0u, status >= UPS_STATUS_INCLUSIVE);
            }
        }
        polls += u32(is_blocked);
    }
    return walk;
}

// If the walk is complete, publishes the inclusive prefix of `tile`, whose own count is `count`. Otherwise reports the
// late tile, as its index in the chain plus one.
fn ups_conclude_walk(walk: UpsWalk, tile: u32, which: u32, count: u32) {
    if walk.tiles_left == 0u {
        ups_publish_count(tile, which, UPS_STATUS_INCLUSIVE | ((walk.sum + count) % UPS_STATUS_INCLUSIVE));
    } else {
        ups_report_late(walk.tiles_left);
    }
}
