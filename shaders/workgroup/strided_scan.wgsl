// Several interleaved exclusive scans over one item from each thread: thread t follows thread t - stride. If the
// threads hold a row-major matrix with `stride` columns, this scans each column. It is a Kogge-Stone scan in workgroup
// memory.

#needs $Item      // The type of an item.
#needs $identity  // fn() -> Item: the identity of the operator.
#needs $combine   // fn(earlier: Item, later: Item) -> Item: an associative operator.
#import workgroup/thread

var<workgroup> $prefixes: array<$Item, UPS_THREADS>;

// Returns the total of the earlier items in this thread's column. `stride` must be uniform and not zero. All threads
// call this together. It contains barriers, and the caller must put another between two calls.
fn $before(item: $Item, stride: u32) -> $Item {
    var inclusive = item;
    $prefixes[ups_thread] = inclusive;
    workgroupBarrier();
    for (var distance = stride; distance < UPS_THREADS; distance *= 2u) {
        if ups_thread >= distance {
            inclusive = $combine($prefixes[ups_thread - distance], inclusive);
        }
        workgroupBarrier();
        $prefixes[ups_thread] = inclusive;
        workgroupBarrier();
    }
    var before = $identity();
    if ups_thread >= stride {
        before = $prefixes[ups_thread - stride];
    }
    return before;
}
