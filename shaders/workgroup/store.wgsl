// Stores a tile from the threads' registers to memory, like CUB's BlockStore. It uses no barrier and no workgroup
// memory.

#needs $Item   // The type of an item.
#needs $ITEMS  // The number of items in each thread.
#needs $place  // fn(i: u32) -> u32: the position in the tile of this thread's i-th item, such as `ups_striped`.
#needs $write  // fn(index: u32, item: Item, i: u32): writes this thread's i-th item as element `index` of the output.
#import workgroup/thread

// Stores the tile as the elements of `span`. Items at positions past the span's length are not written.
fn $store(items: ptr<function, array<$Item, $ITEMS>>, span: UpsSpan) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let place = $place(i);
        if place < span.len {
            $write(span.first + place, (*items)[i], i);
        }
    }
}
