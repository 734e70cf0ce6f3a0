// Rearranges a tile through workgroup memory: put it in one arrangement and get it in the other. A
// thread may put what it got last without a further barrier, since it then writes only what it read.

#needs $Item, $ITEMS
#import workgroup/thread

var<workgroup> $tile: array<$Item, UPS_THREADS * $ITEMS>;

fn $put_striped(i: u32, item: $Item) {
    $tile[ups_striped(i)] = item;
}

// It starts with a barrier.
fn $get_blocked(items: ptr<function, array<$Item, $ITEMS>>) {
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        (*items)[i] = $tile[ups_thread * $ITEMS + i];
    }
}

// It ends with a barrier.
fn $put_blocked(items: ptr<function, array<$Item, $ITEMS>>) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        $tile[ups_thread * $ITEMS + i] = (*items)[i];
    }
    workgroupBarrier();
}

fn $get_striped(i: u32) -> $Item {
    return $tile[ups_striped(i)];
}
