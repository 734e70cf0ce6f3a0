// Reduces a tile to one total, like CUB's BlockReduce: each thread combines its own items, and then the threads combine
// their totals. The tile must be blocked, unless the operator commutes.
//
// With subgroups, the importer must also give `WORDS`, the number of words in an item, for workgroup/thread_scan.wgsl.

#needs $Item      // The type of an item. With subgroups, it must be an array of words.
#needs $ITEMS     // The number of items in each thread.
#needs $identity  // fn() -> Item: the identity of the operator.
#needs $combine   // fn(earlier: Item, later: Item) -> Item: an associative operator.
#import workgroup/thread_scan as $threads: THREADS = UPS_THREADS

// Returns the total of this thread's own items.
fn $fold(items: ptr<function, array<$Item, $ITEMS>>) -> $Item {
    var total = $identity();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        total = $combine(total, (*items)[i]);
    }
    return total;
}

// Returns the total of the tile to every thread. All threads call this together. It contains barriers, and the caller
// must put another between two calls.
fn $reduce(items: ptr<function, array<$Item, $ITEMS>>) -> $Item {
    return $threads_scan($fold(items)).total;
}
