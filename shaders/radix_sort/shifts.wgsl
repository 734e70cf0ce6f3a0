// For each digit value, its keys' place in the segment less their slot in the tile. A thread looks after
// the values that it owns in the ranking. A tile that stays late is counted by the waiter, from the
// source, which no one writes during the dispatch.

#needs ups_ranks_OWNED, ups_ranks_owned_value
#import radix_sort/keys
#import radix_sort/task
#import device/look_back
#import workgroup/histogram as ups_late_tile: BINS = UPS_RADIX

// The shifts take the memory of the counts of a late tile.
fn ups_shift(value: u32) -> u32 {
    return ups_late_tile_count(value);
}

// Where each owned value starts in the segment.
fn ups_segment_starts(task: UpsTask) -> array<u32, ups_ranks_OWNED> {
    var starts: array<u32, ups_ranks_OWNED>;
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        if ups_ranks_owned_value(i) < UPS_RADIX {
            starts[i] = atomicLoad(&ups_state[ups_start_at(task.home.slot, task.digit_index, ups_ranks_owned_value(i))]);
        }
    }
    return starts;
}

fn ups_publish_counts(task: UpsTask, counts: array<u32, ups_ranks_OWNED>) {
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        if ups_ranks_owned_value(i) < UPS_RADIX {
            ups_publish_count(task.home.first_tile + task.index, ups_ranks_owned_value(i), counts[i]);
        }
    }
}

fn ups_recount(task: UpsTask, index: u32) {
    ups_note_fallback();
    ups_clear_late();
    ups_late_tile_clear();
    workgroupBarrier();
    let first = task.home.segment.first + index * UPS_SWEEP_TILE;
    for (var element = ups_thread; element < UPS_SWEEP_TILE; element += UPS_THREADS) {
        ups_late_tile_add(ups_digit_value(task.digit, ups_load_key(first + element)));
    }
    workgroupBarrier();
}

// Adds the earlier tiles' counts to the shifts that a first tile would have. It ends with a barrier.
fn ups_find_shifts(task: UpsTask, counts: array<u32, ups_ranks_OWNED>, shifts: array<u32, ups_ranks_OWNED>) {
    var walks: array<UpsWalk, ups_ranks_OWNED>;
    for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
        walks[i].tiles_left = task.index;
    }
    loop {
        for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
            let value = ups_ranks_owned_value(i);
            if value < UPS_RADIX {
                walks[i] = ups_walk_back(task.home.first_tile, value, walks[i]);
                ups_conclude_walk(walks[i], task.home.first_tile + task.index, value, counts[i]);
                atomicStore(&ups_late_tile_counts[value], shifts[i] + walks[i].sum);
            }
        }
        let late = ups_agree_on_late();
        if late == 0u {
            return;
        }
        ups_recount(task, late - 1u);
        for (var i = 0u; i < ups_ranks_OWNED; i++) { // unroll
            if ups_ranks_owned_value(i) < UPS_RADIX && walks[i].tiles_left == late {
                walks[i] = UpsWalk(late - 1u, walks[i].sum + ups_late_tile_count(ups_ranks_owned_value(i)));
            }
        }
    }
}
