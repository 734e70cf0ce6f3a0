// What one workgroup of Onesweep has to do.

#import radix_sort/state

struct UpsTask {
    home: UpsHome,
    // The tile within the segment, and its elements: none when there is nothing to do.
    index: u32,
    span: UpsSpan,
    digit_index: u32,
    // Its mask is zero if there is nothing to sort by: the elements are merely copied.
    digit: UpsDigit,
    stores_keys: u32,
}

// Whether a workgroup can tell that it has nothing to do without queueing for a ticket.
fn ups_is_spare(workgroup: u32) -> bool {
    return UPS_HAS_CHOICE && (ups_params.dispatch >= ups_most_sweeps() || workgroup * UPS_SWEEP_TILE >= ups_live_count());
}

// A bit for each digit to sort by: those that vary, unless the keys are in order already.
fn ups_digits_to_sort(slot: u32) -> u32 {
    if ups_route() != UPS_BY_DIGITS {
        return ups_low_bits(ups_digits());
    }
    let findings = atomicLoad(&ups_state[ups_slot_at(slot) + UPS_SLOT_VARYING]);
    return select(0u, findings - UPS_OUT_OF_ORDER, findings >= UPS_OUT_OF_ORDER);
}

// After the digits, one or two dispatches merely copy the elements, if that is what it takes for them
// to land in the output. The rest do nothing.
fn ups_sweeps_for(digits_to_sort: u32) -> u32 {
    let passes = max(countOneBits(digits_to_sort), ups_params.always_moves);
    return min(passes + (ups_params.dispatches - passes) % 2u, ups_most_sweeps());
}

fn ups_task_of(tile: u32) -> UpsTask {
    var task: UpsTask;
    task.home = ups_home_of(tile);
    var digits_left = ups_digits_to_sort(task.home.slot);
    let needed = ups_sweeps_for(digits_left);
    if ups_params.dispatch < needed {
        task.index = tile - task.home.first_tile;
        task.span = ups_part(task.home.segment, task.index * UPS_SWEEP_TILE, UPS_SWEEP_TILE);
        task.stores_keys = u32(ups_params.keeps_keys != 0u || ups_route() != UPS_BY_DIGITS || ups_params.dispatch + 1u < needed);
        for (var earlier = 0u; earlier < ups_params.dispatch; earlier++) {
            digits_left &= digits_left - 1u;
        }
        if digits_left != 0u && task.span.len > 0u {
            task.digit_index = firstTrailingBit(digits_left);
            task.digit = ups_digit(task.digit_index);
        }
    }
    return task;
}
