// The reverse of load.wgsl, through `$write(index, item, i)`.

#needs $Item, $ITEMS, $place, $write
#import workgroup/thread

fn $store(items: ptr<function, array<$Item, $ITEMS>>, span: UpsSpan) {
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let place = $place(i);
        if place < span.len {
            $write(span.first + place, (*items)[i], i);
        }
    }
}
