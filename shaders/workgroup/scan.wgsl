// Scans a blocked tile. It keeps thread_scan's rules. `$result(before, item, through)` says what
// replaces an item, given all that precedes it, and that with the item itself.

#needs $Item, $ITEMS, $combine, $result
#import workgroup/reduce as $totals

// `carry` precedes the tile. Returns the carry of the next.
fn $scan(items: ptr<function, array<$Item, $ITEMS>>, carry: $Item) -> $Item {
    let scanned = $totals_threads_scan($totals_fold(items));
    var before = $combine(carry, scanned.before);
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let through = $combine(before, (*items)[i]);
        (*items)[i] = $result(before, (*items)[i], through);
        before = through;
    }
    return $combine(carry, scanned.total);
}
