// What a dispatch does with a tile when it has no digit to sort by.

#import radix_sort/task
#import radix_sort/values
#import workgroup/tile

const UPS_COPIED_AT_ONCE = max(12u, UPS_ITEMS);

fn ups_copy_array(of_values: bool, span: UpsSpan) {
    let end = (span.first + span.len) * ups_stride(of_values);
    for (var first = span.first * ups_stride(of_values) + ups_thread; first < end; first += UPS_COPIED_AT_ONCE * UPS_THREADS) {
        var places: array<u32, UPS_COPIED_AT_ONCE>;
        var words: array<u32, UPS_COPIED_AT_ONCE>;
        for (var i = 0u; i < UPS_COPIED_AT_ONCE; i++) { // unroll
            // Past the end it copies its first word again: a branch would draw each load down to its store.
            places[i] = select(first, first + i * UPS_THREADS, first + i * UPS_THREADS < end);
            words[i] = ups_source_word(of_values, places[i]);
        }
        for (var i = 0u; i < UPS_COPIED_AT_ONCE; i++) { // unroll
            ups_set_target_word(of_values, places[i], words[i]);
        }
    }
}

fn ups_copy_task(task: UpsTask) {
    if task.stores_keys != 0u {
        ups_copy_array(false, task.span);
    }
    if UPS_PAYLOAD_WORDS > 0u && ups_params.numbers_values != 0u {
        for (var place = ups_thread; place < task.span.len; place += UPS_THREADS) {
            ups_set_target_word(true, task.span.first + place, task.span.first + place);
        }
    } else if UPS_PAYLOAD_WORDS > 0u {
        ups_copy_array(true, task.span);
    }
}
