// Converts a tile between the striped and the blocked arrangement through workgroup memory, like CUB's BlockExchange.
// Global memory is best accessed striped, while a scan wants its items blocked (see workgroup/thread.wgsl).
//
//   striped to blocked:  `$put_striped` for each item, then `$get_blocked`
//   blocked to striped:  `$put_blocked`, then `$get_striped` for each item
//
// The barrier between the two halves is part of the blocked function. Before the puts, the caller needs another barrier
// if other threads may still be reading. But after a get in one arrangement, a put in the same arrangement needs none,
// because each thread then overwrites only what it has read itself.

#needs $Item   // The type of an item.
#needs $ITEMS  // The number of items in each thread.
#import workgroup/thread

var<workgroup> $tile: array<$Item, UPS_THREADS * $ITEMS>;

// Writes this thread's i-th item of a striped tile.
fn $put_striped(i: u32, item: $Item) {
    $tile[ups_striped(i)] = item;
}

// Waits at a barrier for all threads' puts, and reads this thread's items of the blocked tile.
fn $get_blocked(items: ptr<function, array<$Item, $ITEMS>>) {
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        (*items)[i] = $tile[ups_thread * $ITEMS + i];
    }
}

// Writes this thread's items of a blocked tile, and waits at a barrier for the other threads to do so.
fn $put_blocked(items: ptr<function, array<$Item, $ITEMS>>) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        $tile[ups_thread * $ITEMS + i] = (*items)[i];
    }
    workgroupBarrier();
}

// Reads this thread's i-th item of the striped tile.
fn $get_striped(i: u32) -> $Item {
    return $tile[ups_striped(i)];
}
