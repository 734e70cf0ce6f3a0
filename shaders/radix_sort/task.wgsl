// What one workgroup of Onesweep has to do.

#import radix_sort/work
#import workgroup/broadcast/* as ups_shared_task: WORDS = 12u

struct UpsTask {
    home: UpsHome,
    // The tile within the segment, and its elements: none when there is nothing to do.
    index: u32,
    span: UpsSpan,
    digit_index: u32,
    // Its mask is zero if there is nothing to sort by: the elements are merely copied.
    digit: UpsDigit,
    stores_keys: u32,
    // Whether the segment has a NaN or -0. See `ties.wgsl`.
    has_ties: u32,
}

// The leader calls this to hand the task to the other threads.
fn ups_put_task(task: UpsTask) {
    let words = array(
        task.home.slot, task.home.segment.first, task.home.segment.len, task.home.first_tile,
        task.index, task.span.first, task.span.len,
        task.digit_index, task.digit.shift, task.digit.mask, task.stores_keys, task.has_ties,
    );
    for (var word = 0u; word < 12u; word++) { // unroll
        ups_shared_task_put(word, words[word]);
    }
}

// Gives every thread the leader's task, as a uniform value. It is a barrier.
fn ups_get_task() -> UpsTask {
    let words = ups_shared_task_get();
    return UpsTask(
        UpsHome(words[0], UpsSpan(words[1], words[2]), words[3]),
        words[4], UpsSpan(words[5], words[6]),
        words[7], UpsDigit(words[8], words[9]), words[10], words[11],
    );
}

fn ups_task_of(tile: u32) -> UpsTask {
    var task: UpsTask;
    task.home = ups_home_of(tile);
    let work = ups_work_of(task.home.slot);
    if ups_params.dispatch < work.sweeps {
        task.index = tile - task.home.first_tile;
        task.span = ups_part(task.home.segment, task.index * UPS_SWEEP_TILE, UPS_SWEEP_TILE);
        let has_later_digit = ups_params.dispatch + 1u < countOneBits(work.digits);
        task.stores_keys = u32(ups_params.keeps_keys != 0u || work.leaves_buckets || has_later_digit);
        task.has_ties = u32(work.has_ties);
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
