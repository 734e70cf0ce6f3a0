// Loads a tile into registers. `$place(i)` is where this thread's i-th item lies in the tile, and
// `$read(index, i)` gives it. No barriers and no workgroup memory.

#needs $Item, $ITEMS, $place, $read
#import workgroup/thread

// The span is not empty. The places past it read its last element, so that all loads are issued before
// any is used, and none sits behind a branch of its own.
fn $load(items: ptr<function, array<$Item, $ITEMS>>, span: UpsSpan) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        (*items)[i] = $read(span.first + min($place(i), span.len - 1u), i);
    }
}

fn $pad(items: ptr<function, array<$Item, $ITEMS>>, len: u32, filler: $Item) {
    if len < UPS_THREADS * $ITEMS {
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            if $place(i) >= len {
                (*items)[i] = filler;
            }
        }
    }
}
