// What one workgroup of Onesweep has to do.

#import radix_sort/work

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

// For the leader to hand its task to the others.
var<workgroup> ups_shared_task: UpsTask;

fn ups_task_of(tile: u32) -> UpsTask {
    var task: UpsTask;
    task.home = ups_home_of(tile);
    let work = ups_work_of(task.home.slot);
    if ups_params.dispatch < work.sweeps {
        task.index = tile - task.home.first_tile;
        task.span = ups_part(task.home.segment, task.index * UPS_SWEEP_TILE, UPS_SWEEP_TILE);
        let has_later_digit = ups_params.dispatch + 1u < countOneBits(work.digits);
        task.stores_keys = u32(ups_params.keeps_keys != 0u || work.leaves_buckets || has_later_digit);
        var digits_left = work.digits;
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
