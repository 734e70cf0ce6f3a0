// Scans a blocked tile, like CUB's BlockScan:
//
// 1. Each thread combines its own items into one total.
// 2. The threads scan those totals, with workgroup/thread_scan.wgsl.
// 3. Each thread scans its own items, starting from the total of the threads before it.
//
// The importer must also give what workgroup/reduce.wgsl needs: `identity` and, with subgroups, `WORDS`.

#needs $Item     // The type of an item. With subgroups, it must be an array of words.
#needs $ITEMS    // The number of items in each thread.
#needs $combine  // fn(earlier: Item, later: Item) -> Item: an associative operator.
#needs $result   // fn(exclusive: Item, item: Item, inclusive: Item) -> Item: what replaces an item, given its prefixes.
#import workgroup/reduce as $totals

// Scans the tile in place. `carry` is the total of all that precedes the tile, and the result is the carry for the next
// tile. All threads call this together. It contains barriers, and the caller must put another between two calls.
fn $scan(items: ptr<function, array<$Item, $ITEMS>>, carry: $Item) -> $Item {
    let scanned = $totals_threads_scan($totals_fold(items));
    var before = $combine(carry, scanned.before);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let inclusive = $combine(before, (*items)[i]);
        (*items)[i] = $result(before, (*items)[i], inclusive);
        before = inclusive;
    }
    return $combine(carry, scanned.total);
}
