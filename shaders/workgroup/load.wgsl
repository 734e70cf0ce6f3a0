// Loads a tile from memory into the threads' registers, like CUB's BlockLoad. It uses no barrier and no workgroup
// memory.

#needs $Item   // The type of an item.
#needs $ITEMS  // The number of items in each thread.
#needs $place  // fn(i: u32) -> u32: the position in the tile of this thread's i-th item, such as `ups_striped`.
#needs $read   // fn(index: u32, i: u32) -> Item: reads element `index` of the input, to be this thread's i-th item.
#import workgroup/thread

// Loads the elements of `span`, which must not be empty. In a partial tile, the positions past the span get its last
// element. So no load sits behind a branch of its own, and all are in flight before any is used.
fn $load(items: ptr<function, array<$Item, $ITEMS>>, span: UpsSpan) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        (*items)[i] = $read(span.first + min($place(i), span.len - 1u), i);
    }
}

// Replaces the items at positions `len` and above with `filler`.
fn $pad(items: ptr<function, array<$Item, $ITEMS>>, len: u32, filler: $Item) {
    if len < UPS_THREADS * $ITEMS {
        for (var i = 0u; i < $ITEMS; i++) { // unroll
            if $place(i) >= len {
                (*items)[i] = filler;
            }
        }
    }
}
