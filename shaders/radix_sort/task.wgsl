// What one workgroup of Onesweep has to do.

#import radix_sort/state

struct UpsTask {
    home: UpsHome,
    // The tile within the segment, and its elements: none when there is nothing to do.
    index: u32,
    span: UpsSpan,
    digit_index: u32,
    // Its mask is zero in a dispatch that merely moves.
    digit: UpsDigit,
    stores_keys: u32,
}

// Whether a workgroup can tell that it has nothing to do without queueing for a ticket.
fn ups_is_spare(workgroup: u32) -> bool {
    if !UPS_HAS_CHOICE {
        return false;
    }
    let is_done = ups_route() != UPS_BY_DIGITS && ups_params.dispatch >= ups_digits();
    return is_done || workgroup * UPS_SWEEP_TILE >= ups_live_count();
}

// The dispatches take the digits that vary, unless the keys are in order already. One or two more then
// merely move the elements, if that is what it takes for them to land in the output, and the rest do nothing.
fn ups_draw_task() -> UpsTask {
    let tile = atomicAdd(&ups_state[ups_params.dispatch], 1u);
    var task: UpsTask;
    task.home = ups_home_of(tile);
    let findings = atomicLoad(&ups_state[ups_slot_at(task.home.slot) + UPS_SLOT_VARYING]);
    var digits_that_vary = select(0u, findings - UPS_OUT_OF_ORDER, findings >= UPS_OUT_OF_ORDER);
    var needed = max(countOneBits(digits_that_vary), ups_params.always_moves);
    needed += (ups_params.dispatches - needed) % 2u;
    if ups_route() != UPS_BY_DIGITS {
        needed = ups_digits();
        digits_that_vary = ups_low_bits(needed);
    }
    if ups_params.dispatch < needed {
        task.index = tile - task.home.first_tile;
        task.span = ups_part(task.home.segment, task.index * UPS_SWEEP_TILE, UPS_SWEEP_TILE);
        task.stores_keys = u32(ups_params.keeps_keys != 0u || ups_route() != UPS_BY_DIGITS || ups_params.dispatch + 1u < needed);
        for (var earlier = 0u; earlier < ups_params.dispatch; earlier++) {
            digits_that_vary &= digits_that_vary - 1u;
        }
        if digits_that_vary != 0u {
            task.digit_index = firstTrailingBit(digits_that_vary);
            task.digit = ups_digit(task.digit_index);
        }
    }
    return task;
}
