// Combines a blocked tile, or any tile if the operator commutes. It keeps thread_scan's rules.

#needs $Item, $ITEMS, $identity, $combine
#import workgroup/thread_scan/* as $threads: THREADS = UPS_THREADS

// This thread's items alone.
fn $fold(items: ptr<function, array<$Item, $ITEMS>>) -> $Item {
    var total = $identity();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        total = $combine(total, (*items)[i]);
    }
    return total;
}

fn $reduce(items: ptr<function, array<$Item, $ITEMS>>) -> $Item {
    return $threads_scan($fold(items)).total;
}
