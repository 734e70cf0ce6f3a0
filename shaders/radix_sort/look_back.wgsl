// Finds how many keys with each digit value the earlier tiles of a segment hold.
//
// A status is one word, so it needs no ordering: the parity of the dispatch that wrote it, whether
// the count includes all earlier tiles, and the count. Every tile writes its statuses in every
// dispatch, so the other parity means "not yet". A tile that stays late is counted by the waiter,
// from the source, which no one writes during the dispatch.

const UPS_INCLUSIVE = 1u << 30u;

// One more than the index of a tile that did not report, or zero.
var<workgroup> ups_late: atomic<u32>;

// The progress of one digit value.
struct UpsWalk {
    tiles_left: u32,
    sum: u32,
}

fn ups_parity() -> u32 {
    return ups_params.dispatch % 2u * UPS_ODD;
}

fn ups_publish(task: UpsTask, value: u32, flagged_count: u32) {
    atomicStore(&ups_status[(task.place.first_tile + task.index) * UPS_RADIX + value], ups_parity() | flagged_count);
}

// Walks back until the sum is whole or patience runs out, several tiles to a memory round trip.
fn ups_walk_back(task: UpsTask, value: u32, start: UpsWalk) -> UpsWalk {
    var walk = start;
    var polls = 0u;
    while walk.tiles_left > 0u && polls < UPS_POLLS {
        var statuses: array<u32, UPS_STRIDE>;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            let tile = task.place.first_tile + max(walk.tiles_left, i + 1u) - i - 1u;
            statuses[i] = atomicLoad(&ups_status[tile * UPS_RADIX + value]);
        }
        var is_blocked = false;
        for (var i = 0u; i < UPS_STRIDE; i++) { // unroll
            let status = statuses[i] ^ ups_parity();
            is_blocked |= status >= UPS_ODD || ups_is_stalled(walk.tiles_left - 1u);
            if !is_blocked && walk.tiles_left > 0u {
                walk.sum += status % UPS_INCLUSIVE;
                walk.tiles_left = select(walk.tiles_left - 1u, 0u, status >= UPS_INCLUSIVE);
            }
        }
        polls += u32(is_blocked);
    }
    return walk;
}

// Leaves the counts of a late tile in ups_shifts.
fn ups_count_late_tile(task: UpsTask, index: u32) {
    ups_note_fallback();
    atomicStore(&ups_late, 0u);
    for (var value = ups_thread; value < UPS_RADIX; value += UPS_THREADS) {
        atomicStore(&ups_shifts[value], 0u);
    }
    workgroupBarrier();
    let first = task.place.segment.first + index * UPS_TILE;
    for (var element = ups_thread; element < UPS_TILE; element += UPS_THREADS) {
        atomicAdd(&ups_shifts[ups_digit_value(task.digit, ups_load_key(first + element))], 1u);
    }
    workgroupBarrier();
}

// Fills ups_shifts, and ends with a barrier.
fn ups_look_back(task: UpsTask, counted: array<UpsTally, UPS_OWNED>) {
    var tallies = counted;
    var walks: array<UpsWalk, UPS_OWNED>;
    for (var i = 0u; i < UPS_OWNED; i++) { // unroll
        walks[i].tiles_left = task.index;
    }
    loop {
        for (var i = 0u; i < UPS_OWNED; i++) { // unroll
            let value = ups_owned_value(i);
            if value < UPS_RADIX {
                walks[i] = ups_walk_back(task, value, walks[i]);
                if walks[i].tiles_left == 0u {
                    ups_publish(task, value, UPS_INCLUSIVE | ((walks[i].sum + tallies[i].count) % UPS_INCLUSIVE));
                } else {
                    atomicMax(&ups_late, walks[i].tiles_left);
                }
                atomicStore(&ups_shifts[value], tallies[i].shift + walks[i].sum);
            }
        }
        let late = workgroupUniformLoad(&ups_late);
        if late == 0u {
            return;
        }
        ups_count_late_tile(task, late - 1u);
        for (var i = 0u; i < UPS_OWNED; i++) { // unroll
            if ups_owned_value(i) < UPS_RADIX && walks[i].tiles_left == late {
                walks[i] = UpsWalk(late - 1u, walks[i].sum + atomicLoad(&ups_shifts[ups_owned_value(i)]));
            }
        }
    }
}
